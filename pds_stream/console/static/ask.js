// Ask: a question, its answer, and the reports for and against.

import { get, send } from "./api.js";
import { badge, button, empty, field, form, h, meter, panel, table } from "./dom.js";
import { percent, when } from "./format.js";
import { reportButton } from "./reports.js";

const EXAMPLES = [
  "How many people died?",
  "Which place is most damaged?",
  "What is needed where?",
  "What changed since yesterday?",
];
const question = h("input", { name: "text", required: true, maxlength: 2000, autocomplete: "off" });
const asOf = h("input", { name: "asOf", type: "datetime-local" });
const result = h("div", { "aria-live": "polite" });
let who, scope, asked;

// Built once, so that news arriving never disturbs what is being typed.
const box = form(
  "Ask",
  async ({ text, asOf: time }) => {
    const query = { text, as_of: time ? `${time}:00` : null };
    const found = await get("ask", query);
    asked = query;
    show(found);
    // A question about the present is a decision, and stands, provided it was understood.
    if (!time && found.understood)
      await send({ type: "query", commander: who.commander, episode: who.episode, text });
  },
  field("Question", question),
  field("As known at (optional)", asOf),
);

const page = h(
  "div",
  { class: "narrow ask" },
  panel(
    "Ask",
    h("span", { class: "byline" }, "You are told if an answer changes"),
    box,
    h(
      "div",
      { class: "actions" },
      EXAMPLES.map((text) =>
        button(
          text,
          () => {
            question.value = text;
            box.requestSubmit();
          },
          { class: "chip" },
        ),
      ),
    ),
  ),
  result,
);

export async function askPage(context) {
  who = context;
  if (asked && scope === scopeOf(context)) show(await get("ask", asked));
  else {
    asked = null;
    result.replaceChildren(empty("Answers come only from the reports read so far."));
  }
  scope = scopeOf(context);
  return page;
}

// Turn to this page, with the answer to a question that was put elsewhere.
export function showAnswer(text, context) {
  question.value = text;
  asOf.value = "";
  asked = { text };
  scope = scopeOf(context);
  location.hash = "ask";
}

const scopeOf = ({ overview }) => `${overview.run} ${overview.team}`;

function show({ id, time, cause, ...found }) {
  const key = JSON.stringify(found);
  if (result.dataset.shown === key && result.querySelector(".panel")) return;
  result.dataset.shown = key;
  result.replaceChildren(
    panel(
      "Answer",
      found.understood && h("code", { title: "How the question was understood" }, found.understood),
      h("p", { class: "lead" }, found.text),
      found.ranking.map(({ label, probability }) =>
        h("div", { class: "odds" }, h("span", {}, label), meter(probability), percent(probability)),
      ),
      found.unknowns.length > 0 &&
        h("p", { class: "trail" }, h("b", {}, "Unknown "), found.unknowns.join(" ")),
      found.evidence.length > 0 &&
        table(
          ["Side", "Says", "Share", "Report"],
          found.evidence.map((each) => [
            badge(each.stance, each.stance === "for" ? "good" : "bad"),
            [
              h("strong", {}, `${each.subject}: ${each.says}`),
              " ",
              each.note && badge(each.note, "warn"),
              h("blockquote", {}, each.words),
            ],
            percent(each.share),
            [
              h(
                "span",
                { class: "byline" },
                `${each.origin ?? "No source named"} · ${when(each.time)}`,
              ),
              " ",
              each.documents[0] && reportButton(each.documents[0]),
            ],
          ]),
        ),
    ),
  );
}
