// One figure over time, with its interval and every rival claim.

import { get } from "./api.js";
import { ON_PHONE, dialog, empty, h, svg } from "./dom.js";
import {
  DAY_MS,
  claimText,
  day,
  hour,
  midnightBefore,
  number,
  placeName,
  when,
  words,
} from "./format.js";
import { statement } from "./reports.js";

const WIDTH = ON_PHONE ? 380 : 760,
  HEIGHT = 220,
  LEFT = 74,
  RIGHT = 36,
  TOP = 12,
  BOTTOM = 28;

export const figureOf = (belief) =>
  get("figure", { incident: belief.incident, place: belief.place?.id, measure: belief.measure });

export async function openFigure(belief) {
  const view = await figureOf(belief);
  dialog(
    `${placeName(belief.place)}: ${words(belief.measure)}`,
    h("p", { class: "lead" }, view.belief?.text ?? "No report supports this any longer."),
    chart(view),
    h("h3", {}, "The words behind it, newest first"),
    view.statements.length
      ? h(
          "ul",
          {},
          view.statements.map((each) => statement(each, true)),
        )
      : empty("This console holds none of its reports."),
  );
}

const speaker = (claim, report) => claim.origin ?? report.source ?? "no source named";

// A day's name stands at its start, or else it would mislabel what is above it.
function timeMarks(first, last) {
  if (last - first < 3 * DAY_MS) {
    return (ON_PHONE ? [0.1, 0.9] : [0, 1 / 3, 2 / 3, 1])
      .map((share) => first + share * (last - first))
      .map((time) => [time, hour(time)]);
  }
  const stride = Math.ceil((last - first) / DAY_MS / (ON_PHONE ? 4 : 7)) * DAY_MS;
  const marks = [];
  for (let time = midnightBefore(first) + DAY_MS; time <= last; time += stride) {
    marks.push([time, day(time + DAY_MS / 2)]);
  }
  return marks;
}

export function chart({ belief, history, statements }) {
  const points = history.map((point) => ({ at: Date.parse(point.time), ...point.belief }));
  if (belief)
    points.push({ at: Math.max(Date.parse(belief.updated), points.at(-1)?.at ?? 0), ...belief });
  const isTotal = ({ claim }) => claim.value != null && !claim.increment && !claim.vague;
  const dots = statements
    .filter(isTotal)
    .map((each) => ({ at: Date.parse(each.report.time), ...each }));
  const values = [
    ...points.flatMap((p) => [p.estimate, p.low, p.high]),
    ...dots.map((dot) => dot.claim.value),
  ].filter((value) => value != null);
  const times = [...points, ...dots].map((each) => each.at);
  const first = Math.min(...times),
    last = Math.max(...times);
  if (!values.length || first === last) return null;

  const lowest = Math.floor(Math.log10(Math.max(1, Math.min(...values))));
  const highest = Math.max(lowest + 1, Math.ceil(Math.log10(Math.max(1, ...values))));
  const x = (time) => LEFT + ((time - first) / (last - first)) * (WIDTH - LEFT - RIGHT - 12);
  const y = (value) =>
    HEIGHT -
    BOTTOM -
    ((Math.log10(Math.max(1, value)) - lowest) / (highest - lowest)) * (HEIGHT - TOP - BOTTOM);
  const spans = points
    .map((point, at) => ({
      ...point,
      from: x(point.at),
      to: points[at + 1] ? x(points[at + 1].at) : WIDTH - RIGHT,
    }))
    .filter((span) => span.estimate != null && span.to >= span.from);
  const decades = Array.from({ length: highest - lowest + 1 }, (_, step) => 10 ** (lowest + step));

  return h(
    "figure",
    {},
    svg(
      "svg",
      {
        class: "chart",
        viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
        role: "img",
        "aria-label": "The figure over time",
      },
      decades.map((value) => [
        svg("line", { class: "grid", x1: LEFT, x2: WIDTH - RIGHT, y1: y(value), y2: y(value) }),
        svg("text", { x: LEFT - 8, y: y(value) + 4, "text-anchor": "end" }, number(value)),
      ]),
      timeMarks(first, last).map(([time, label]) =>
        svg("text", { x: x(time), y: HEIGHT - 8, "text-anchor": "middle" }, label),
      ),
      spans
        .filter((span) => span.high > span.low)
        .map((span) =>
          svg("rect", {
            class: "band",
            x: span.from,
            width: span.to - span.from,
            y: y(span.high),
            height: y(span.low) - y(span.high),
          }),
        ),
      svg("path", {
        class: "estimate",
        d: spans
          .map(
            (span, at) =>
              (spans[at - 1]?.to === span.from ? "L" : "M") +
              `${span.from},${y(span.estimate)}H${span.to}`,
          )
          .join(""),
      }),
      dots.map(({ at, claim, report, struck }) =>
        svg(
          "circle",
          {
            class: `dot ${struck ? "denied" : (claim.status ?? "")}`,
            cx: x(at),
            cy: y(claim.value),
            r: 4,
          },
          svg("title", {}, `${claimText(claim)} (${speaker(claim, report)}, ${when(report.time)})`),
        ),
      ),
    ),
    h(
      "figcaption",
      { class: "legend" },
      [
        ["line", "believed, at each material change"],
        ["band", "standing figures"],
        ["reported", "reported"],
        ["estimated", "feared or estimated"],
        ["denied", "denied or struck out"],
      ].map(([kind, text]) => h("span", { class: kind }, text)),
      "Log scale",
    ),
  );
}
