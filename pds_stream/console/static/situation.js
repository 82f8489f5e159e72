// Situation: places by severity, on a map and in a table.

import { get, session } from "./api.js";
import { badge, button, empty, h, panel, table, toast } from "./dom.js";
import { chart, figureOf, openFigure } from "./figure.js";
import { day, number, placeName, plural, when, words } from "./format.js";
import { map, toneOf } from "./map.js";

const HEADLINE = ["dead", "missing", "injured", "displaced", "affected", "houses_destroyed"];
const BROKEN = ["severe", "closed", "off"];

export async function situationPage({ choose }) {
  const view = await get("situation", { incident: session.incident });
  if (!view.spots.length) {
    return h("div", { class: "narrow" }, panel("Situation", null, empty("No report has given a figure or a condition yet. Add a report, or drop a file on this page.")));
  }
  const whole = view.spots.find(({ place }) => !place || place.kind === "country");
  const totals = HEADLINE.map((measure) => whole?.beliefs.find((belief) => belief.measure === measure)).filter(Boolean);
  const first = totals[0] ?? view.spots[0].beliefs.find((belief) => belief.estimate != null);
  const open = (spot) => openFigure(spot.beliefs[0]).catch((error) => toast(error.message, true));
  const [picture, trend] = await Promise.all([map(view.spots, open), first && figureOf(first).then(chart)]);
  const incidents = view.incidents.length > 1 && h("div", { class: "actions" }, view.incidents.map((name) =>
    button(name || "unnamed", () => choose({ incident: name }), { "aria-pressed": String(name === view.incident), "data-key": `incident ${name}` })));
  const count = view.places > view.spots.length ? `The worst ${view.spots.length} of ${number(view.places)}` : plural(view.places, "place");
  return h("div", {},
    h("div", { class: "tiles" }, totals.map(total)),
    h("div", { class: "columns situation" },
      h("div", {}, panel("Map", incidents, picture, h("p", { class: "legend" },
        ["grave", "serious", "slight"].map((tone) => h("span", { class: tone }, tone)), "Rings are provinces and regions. Shorelines: GSHHG")),
      doubts(view.spots)),
      h("div", {}, trend && panel(`${placeName(first.place)}: ${words(first.measure)} over time`, null, trend),
        panel("Places by severity", h("span", { class: "byline" }, count),
          table(["Place", "Dead", "Also reported", "Last word"], view.spots.map(row))))));
}

const figureButton = (belief, label, kind) => button(label, () => openFigure(belief), {
  class: kind, title: belief.text, "data-key": `${kind} ${belief.place?.id} ${belief.measure}`,
});

function total(belief) {
  const note = belief.disputed ? `disputed: ${number(belief.low)} to ${number(belief.high)}`
    : belief.feared ? `${number(belief.feared)} feared` : belief.unconfirmed ? "unconfirmed" : when(belief.updated);
  return figureButton(belief, [
    h("span", {}, `${words(belief.measure)} · ${placeName(belief.place)}`), h("strong", {}, amount(belief)),
    h("small", { class: belief.disputed || belief.feared || belief.unconfirmed ? "warn" : "" }, note)], "tile");
}

const amount = (belief) => `${belief.unconfirmed ? "~" : ""}${number(belief.estimate)}`;

function chip(belief) {
  const label = belief.estimate != null ? `${amount(belief)} ${words(belief.measure)}` : `${words(belief.measure)} ${words(belief.level ?? "")}`;
  return figureButton(belief, label, `chip ${belief.disputed ? "warn" : BROKEN.includes(belief.level) ? "bad" : ""}`);
}

function row(spot) {
  const dead = spot.beliefs.find((belief) => belief.measure === "dead" && belief.estimate != null);
  return [
    h("span", { class: `place ${toneOf(spot.severity)}` }, placeName(spot.place)),
    dead ? [figureButton(dead, amount(dead), "link count"), dead.feared && h("small", { class: "warn" }, `${number(dead.feared)} feared`),
      dead.disputed && h("small", { class: "warn" }, "disputed")] : h("span", { class: "byline" }, "unknown"),
    spot.beliefs.filter((belief) => belief !== dead).map(chip),
    h("span", { class: spot.silent ? "byline warn" : "byline" }, day(spot.updated)),
  ];
}

function doubts(spots) {
  const disputed = spots.flatMap((spot) => spot.beliefs).filter((belief) => belief.disputed).slice(0, 8);
  const silent = spots.filter((spot) => spot.silent && spot.place).slice(0, 12);
  return panel("Disputed or silent", null, disputed.length + silent.length ? h("ul", {},
    disputed.map((belief) => h("li", {}, badge("disputed", "warn"), figureButton(belief, belief.text, "plain"))),
    silent.length > 0 && h("li", {}, badge("silent for 48 hours", "warn"), silent.map((spot) => `${spot.place.name} (${day(spot.updated)})`).join(", ")))
    : empty("No figure is disputed, and no hard-hit place has gone quiet."));
}
