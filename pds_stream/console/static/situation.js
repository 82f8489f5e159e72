// Situation: places by severity, on a map and in a table.

import { get } from "./api.js";
import { badge, button, empty, h, panel, table, toast } from "./dom.js";
import { chart, figureOf, openFigure } from "./figure.js";
import { day, figureAndNoun, hedged, number, placeName, plural, when, words } from "./format.js";
import { map, toneOf } from "./map.js";
import { session } from "./session.js";

const HEADLINE = [
  "dead",
  "missing",
  "injured",
  "displaced",
  "affected",
  "houses_destroyed",
  "houses_damaged",
  "families_displaced",
  "families_affected",
];
const TILES = 6;
const BROKEN = ["severe", "closed", "off"];

export async function situationPage({ choose }) {
  const view = await get("situation", { incident: session.incident });
  if (!view.spots.length) {
    return h(
      "div",
      { class: "narrow" },
      panel(
        "Situation",
        null,
        empty("No report has given a figure or a condition yet. Add one, or drop a file here."),
      ),
    );
  }
  const whole = view.spots.find((spot) => spot.whole);
  const totals = HEADLINE.map((measure) =>
    whole?.beliefs.find((belief) => belief.measure === measure),
  )
    .filter((belief) => belief?.estimate != null)
    .slice(0, TILES);
  const first = totals[0] ?? view.spots[0].beliefs.find((belief) => belief.estimate != null);
  const open = (spot) => openFigure(spot.beliefs[0]).catch((error) => toast(error.message, true));
  const [picture, trend] = await Promise.all([
    map(view.spots, open),
    first && figureOf(first).then(chart),
  ]);
  const incidents =
    view.incidents.length > 1 &&
    h(
      "div",
      { class: "actions" },
      view.incidents.map((name) =>
        button(name || "unnamed", () => choose({ incident: name }), {
          "aria-pressed": String(name === view.incident),
          "data-key": `incident ${name}`,
        }),
      ),
    );
  const count =
    view.places > view.spots.length
      ? `The worst ${view.spots.length} of ${number(view.places)}`
      : plural(view.places, "place");
  return h(
    "div",
    {},
    h(
      "div",
      { class: "heading" },
      h("h1", {}, [view.incident, whole?.place?.name].filter(Boolean).join(" · ") || "Situation"),
      incidents,
    ),
    h("div", { class: "tiles" }, totals.map(total)),
    h(
      "div",
      { class: "columns situation" },
      h(
        "div",
        {},
        panel(
          "Map",
          null,
          picture,
          h(
            "p",
            { class: "legend" },
            ["grave", "serious", "slight"].map((tone) => h("span", { class: tone }, tone)),
            "Rings are provinces and regions. Shorelines: GSHHG",
          ),
        ),
        doubts(view.spots),
      ),
      h(
        "div",
        {},
        trend && panel(`${placeName(first.place)}: ${words(first.measure)} over time`, null, trend),
        panel(
          "Places by severity",
          h("span", { class: "byline" }, count),
          table(["Place", "Dead", "Also reported", "Last word"], view.spots.map(row)),
        ),
      ),
    ),
  );
}

const figureButton = (belief, label, kind) =>
  button(label, () => openFigure(belief), {
    class: kind,
    title: belief.text,
    "data-key": `${kind} ${belief.place?.id} ${belief.measure}`,
  });

function caveat(belief) {
  if (belief.disputed) return `disputed: ${number(belief.low)} to ${number(belief.high)}`;
  if (belief.feared) return `${number(belief.feared)} feared`;
  return belief.unconfirmed ? "unconfirmed" : null;
}

// The number, with a word before it such as "at least" in small type.
function amount(belief) {
  const [, bound, figure] = figureAndNoun(belief)[0].match(/^(\D+ (?=\d))?(.*)$/);
  return [bound && h("em", {}, bound), hedged(belief, figure.replace(/ of$/, ""))];
}

function total(belief) {
  const doubt = caveat(belief);
  return figureButton(
    belief,
    [
      h("span", {}, figureAndNoun(belief)[1]),
      h("strong", {}, amount(belief)),
      h("small", { class: doubt && "warn" }, doubt ?? when(belief.updated)),
    ],
    "tile",
  );
}

function chip(belief) {
  const tone = belief.disputed ? "warn" : BROKEN.includes(belief.level) ? "bad" : "";
  return figureButton(belief, hedged(belief, belief.label), `chip ${tone}`);
}

function row(spot) {
  const dead = spot.beliefs.find((belief) => belief.measure === "dead" && belief.estimate != null);
  return [
    h("span", { class: `place ${toneOf(spot.severity)}` }, placeName(spot.place)),
    dead
      ? [
          figureButton(dead, amount(dead), "link count"),
          dead.feared && h("small", { class: "warn" }, `${number(dead.feared)} feared`),
          dead.disputed && h("small", { class: "warn" }, "disputed"),
          dead.unconfirmed && h("small", { class: "warn" }, "unconfirmed"),
        ]
      : h("span", { class: "byline" }, "unknown"),
    spot.beliefs.filter((belief) => belief !== dead).map(chip),
    h("span", { class: spot.silent ? "byline warn" : "byline" }, day(spot.updated)),
  ];
}

function doubts(spots) {
  const disputed = spots.flatMap((spot) => spot.beliefs).filter((belief) => belief.disputed);
  const silent = spots
    .filter((spot) => spot.silent && spot.place)
    .map((spot) => `${spot.place.name} (${day(spot.updated)})`);
  const dispute = (belief) =>
    h("li", {}, badge("disputed", "warn"), figureButton(belief, belief.text, "plain"));
  return panel(
    "Disputed or silent",
    null,
    disputed.length + silent.length
      ? h(
          "ul",
          { class: "scroll" },
          silent.length > 0 && h("li", {}, badge("silent for 48 hours", "warn"), silent.join(", ")),
          disputed.map(dispute),
        )
      : empty("No figure is disputed, and no hard-hit place has gone quiet."),
  );
}
