// Places on a map that needs no tile server.

import { get } from "./api.js";
import { ON_PHONE, empty, svg } from "./dom.js";

const WIDTH = ON_PHONE ? 380 : 760,
  HEIGHT = ON_PHONE ? 420 : 500,
  LEAST_DEGREES = 2.2,
  LABELS = 14;
let drawn = {};

export const toneOf = (severity) =>
  severity >= 2.6 ? "grave" : severity >= 1.5 ? "serious" : "slight";

export async function map(spots, open) {
  const located = spots.filter(({ place }) => place?.latitude != null);
  const local = located.filter(({ place }) => place.kind !== "country");
  const shown = local.length ? local : located;
  if (!shown.length) return empty("No report names a place that can be mapped.");

  const { box, x, y } = frame(shown.slice(0, 25).map(({ place }) => place));
  const key = JSON.stringify(box);
  if (drawn.key !== key) drawn = { key, outlines: await get("land", box) };
  const outline = (flat) =>
    flat
      .map((value, at) =>
        at % 2 ? y(value).toFixed(1) : `${at ? "L" : "M"}${x(value).toFixed(1)},`,
      )
      .join("");

  const taken = [],
    labels = [];
  const marks = shown.map((spot) => {
    const cx = x(spot.place.longitude),
      cy = y(spot.place.latitude),
      r = 4 + 2.6 * spot.severity;
    const wide = 7.5 * spot.place.name.length;
    const free = (left) =>
      cx > 0 &&
      cx < WIDTH &&
      left > 0 &&
      left + wide < WIDTH &&
      taken.every(
        (t) => Math.abs(t.cy - cy) > 15 || left > t.left + t.wide || t.left > left + wide,
      );
    const left = [cx + r + 5, cx - r - 5 - wide].find(free);
    if (left != null && labels.length < LABELS) {
      taken.push({ left, cy, wide });
      labels.push(
        svg(
          "text",
          {
            x: left > cx ? left : left + wide,
            y: cy + 4,
            "text-anchor": left > cx ? "start" : "end",
          },
          spot.place.name,
        ),
      );
    }
    const area = spot.place.kind === "town" ? "" : "area";
    return svg(
      "circle",
      { class: `spot ${toneOf(spot.severity)} ${area}`, cx, cy, r, onclick: () => open(spot) },
      svg("title", {}, spot.beliefs[0].text),
    );
  });
  return svg(
    "svg",
    {
      class: "map",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Map of the places in the table",
    },
    svg("path", { class: "land", d: drawn.outlines.map((flat) => `${outline(flat)}Z`).join("") }),
    marks.reverse(),
    labels,
  );
}

// The view holds the places near the worst ones: one far outlier would shrink all the rest.
function frame(places) {
  const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];
  const [lon, lat] = ["longitude", "latitude"].map((axis) =>
    median(places.map((place) => place[axis])),
  );
  const distance = (place) => Math.hypot(place.longitude - lon, place.latitude - lat);
  const reach = Math.max(2 * LEAST_DEGREES, 3 * median(places.map(distance)));
  const near = places.filter((place, rank) => rank < 3 || distance(place) <= reach);
  const [[west, east], [south, north]] = ["longitude", "latitude"].map((axis) => [
    Math.min(...near.map((place) => place[axis])),
    Math.max(...near.map((place) => place[axis])),
  ]);
  const half = (value) => Math.round(value * 2) / 2;
  const centre = [half(west + east) / 2, half(south + north) / 2];
  const squeeze = Math.max(0.3, Math.cos((centre[1] * Math.PI) / 180));
  const tall = Math.min(
    170,
    half(
      1.2 * Math.max(LEAST_DEGREES, north - south, ((east - west) * squeeze * HEIGHT) / WIDTH) +
        0.5,
    ),
  );
  const wide = (tall * WIDTH) / HEIGHT / squeeze;
  return {
    box: {
      west: centre[0] - wide * 0.51,
      east: centre[0] + wide * 0.51,
      south: centre[1] - tall * 0.51,
      north: centre[1] + tall * 0.51,
    },
    x: (longitude) => WIDTH * (0.5 + (longitude - centre[0]) / wide),
    y: (latitude) => HEIGHT * (0.5 - (latitude - centre[1]) / tall),
  };
}
