// Model: the commander's DTM with its rewards, the hit rate, and styles side by side.

import { get } from "./api.js";
import { empty, h, panel, svg, table, tile } from "./dom.js";
import { number, percent, plural, signed, words } from "./format.js";

const WIDTH = 820,
  HEIGHT = 600;
let compared = {};

// The comparison refits rewards and can take seconds, so the page does not wait for it.
function compareStyles({ overview, refresh }) {
  const { action = 0, query = 0, outcome = 0, erasure = 0 } = overview.events;
  const scope = [overview.run, overview.team, erasure].join();
  const key = [action, query, outcome].join();
  if (compared.scope !== scope) compared = { scope };
  if (compared.key === key || compared.pending) return;
  const own = Object.assign(compared, { key, pending: true });
  get("styles")
    .then((styles) => Object.assign(own, { styles, error: null }))
    .catch((error) => Object.assign(own, { error: error.message }))
    .finally(() => {
      own.pending = false;
      refresh();
    });
}

function stylesTable({ styles, error }) {
  if (error || !styles) return empty(error ?? "Comparing…");
  if (!styles.length) return empty("Styles appear once decisions are logged.");
  const optional = (value, format) => (value == null ? "none" : format(value));
  return table(
    ["Commander", "Episodes", "Decisions", "Mean score", "Reward sum", "Stands out by"],
    styles.map((style) => [
      style.commander,
      number(style.episodes),
      number(style.decisions),
      optional(style.score, (score) => score.toFixed(2)),
      optional(style.reward_sum, signed),
      style.hallmark ?? "nothing yet",
    ]),
  );
}

export async function modelPage(context) {
  const { commander } = context;
  compareStyles(context);
  const view = await get("model", { commander });
  return h(
    "div",
    {},
    h(
      "div",
      { class: "tiles" },
      tile(
        "First step was the one taken",
        view.predictions ? percent(view.hits / view.predictions) : "none yet",
        `${number(view.hits)} of ${plural(view.predictions, "decision")}`,
      ),
      tile("States", number(view.states), `from the last ${plural(view.decisions, "decision")}`),
      tile("Transitions", number(view.transitions), "each with a reward"),
      tile(
        "IRL solves",
        number(view.warm_solves + view.cold_solves),
        view.failure ?? `${number(view.warm_solves)} warm, ${number(view.cold_solves)} cold`,
      ),
    ),
    h(
      "div",
      { class: "columns" },
      h(
        "div",
        {},
        panel(
          `How ${commander} decides`,
          h("span", { class: "byline" }, "States merged by last action"),
          view.moves.length
            ? [
                graph(view.moves),
                h(
                  "p",
                  { class: "legend" },
                  h("span", { class: "good" }, "rewarded"),
                  h("span", { class: "neutral" }, "neutral"),
                  h("span", { class: "grave" }, "penalised"),
                  "Thicker is more often",
                ),
              ]
            : empty("No decision has been logged yet."),
        ),
      ),
      h(
        "div",
        {},
        panel("Styles", null, stylesTable(compared)),
        view.triples.length > 0 &&
          panel(
            "Strongest rewards",
            null,
            table(
              ["In state", "Action", "Led to", "Times", "Reward"],
              view.triples.map((move) => [
                move.state,
                words(move.action),
                move.next_state,
                number(move.count),
                signed(move.reward),
              ]),
            ),
          ),
      ),
    ),
  );
}

function graph(moves) {
  const names = [...new Set(["", ...moves.flatMap((move) => [move.state, move.action])])];
  const angle = (name) => Math.PI + (2 * Math.PI * names.indexOf(name)) / names.length;
  const at = (name, reach = 1) => [
    WIDTH / 2 + reach * 270 * Math.cos(angle(name)),
    HEIGHT / 2 + reach * 235 * Math.sin(angle(name)),
  ];
  const most = Math.max(...moves.map((move) => move.count));
  const peak = Math.max(1e-9, ...moves.map((move) => Math.abs(move.reward)));
  const tone = ({ reward }) =>
    Math.abs(reward) < 0.15 * peak ? "neutral" : reward > 0 ? "good" : "grave";
  const towards = ([x, y], [tx, ty], gap) =>
    [x, y].map((from, axis) => from + (gap * ([tx, ty][axis] - from)) / Math.hypot(tx - x, ty - y));
  const curve = ({ state, action }) => {
    const [from, to] = [at(state), at(action)];
    if (state === action) {
      const [x, y] = at(state, 0.72),
        [dx, dy] = [30 * Math.sin(angle(state)), -30 * Math.cos(angle(state))];
      const back = [x - dx, y - dy];
      return `M${from}C${x + dx},${y + dy} ${back} ${towards(to, back, 18)}`;
    }
    const bend = [
      (from[0] + to[0]) / 2 + (to[1] - from[1]) * 0.14,
      (from[1] + to[1]) / 2 - (to[0] - from[0]) * 0.14,
    ];
    return `M${from}Q${bend} ${towards(to, bend, 20)}`;
  };
  return svg(
    "svg",
    {
      class: "graph",
      viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
      role: "img",
      "aria-label": "Which action follows which",
    },
    ["neutral", "good", "grave"].map((kind) =>
      svg(
        "marker",
        {
          id: `tip-${kind}`,
          viewBox: "0 0 10 10",
          refX: 3,
          refY: 5,
          markerWidth: 12,
          markerHeight: 12,
          markerUnits: "userSpaceOnUse",
          orient: "auto",
        },
        svg("path", { class: `tip ${kind}`, d: "M0,0L10,5L0,10Z" }),
      ),
    ),
    moves.toReversed().map((move) =>
      svg(
        "path",
        {
          class: `move ${tone(move)}`,
          d: curve(move),
          "stroke-width": 1 + (5 * move.count) / most,
          "marker-end": `url(#tip-${tone(move)})`,
        },
        svg(
          "title",
          {},
          `${move.state || "start"} → ${move.action}: `,
          `${plural(move.count, "time")}, reward ${signed(move.reward)}`,
        ),
      ),
    ),
    names.map((name) => {
      const [cx, cy] = at(name),
        [x, y] = at(name, 1.08),
        side = Math.cos(angle(name));
      return [
        svg("circle", { class: "node", cx, cy, r: 9 }),
        svg(
          "text",
          {
            x,
            y: y + 5,
            "text-anchor": Math.abs(side) < 0.25 ? "middle" : side > 0 ? "start" : "end",
          },
          words(name || "start").slice(0, 20),
        ),
      ];
    }),
  );
}
