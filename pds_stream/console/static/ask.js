// Ask: a question, its answer, and the reports for and against.

import { get, send } from "./api.js";
import { badge, button, empty, field, form, h, meter, panel, table } from "./dom.js";
import { percent, when } from "./format.js";
import { reportButton } from "./reports.js";

const EXAMPLES = ["How many people died?", "Which place is most damaged?", "What is needed where?", "What changed since yesterday?"];
const question = h("input", { name: "text", required: true, maxlength: 2000, autocomplete: "off" });
const asOf = h("input", { name: "asOf", type: "datetime-local" });
const result = h("div", { "aria-live": "polite" });
let who, asked;

// Built once, so that news arriving never disturbs what is being typed.
const box = form("Ask", async ({ text, asOf: time }) => {
  asked = { text, as_of: time ? `${time}:00Z` : null };
  await answer();
  if (!time) await send({ type: "query", commander: who.commander, episode: who.episode, text });
}, field("Question", question), field("As known at (UTC, optional)", asOf));

const page = h("div", { class: "narrow ask" },
  panel("Ask", h("span", { class: "byline" }, "You are told if an answer changes"), box,
    h("div", { class: "actions" }, EXAMPLES.map((text) => button(text, () => {
      question.value = text;
      box.requestSubmit();
    }, { class: "chip" })))),
  result);

export async function askPage(context) {
  if (who?.overview.team !== context.overview.team) asked = null;
  who = context;
  if (asked) await answer();
  else result.replaceChildren(empty("Answers come only from the reports read so far."));
  return page;
}

async function answer() {
  const { id, time, cause, ...found } = await get("ask", asked);
  const key = JSON.stringify(found);
  if (result.dataset.shown === key && result.querySelector(".panel")) return;
  result.dataset.shown = key;
  result.replaceChildren(panel("Answer", found.understood && h("code", { title: "How the question was understood" }, found.understood),
    h("p", { class: "lead" }, found.text),
    found.ranking.map(({ label, probability }) => h("div", { class: "odds" }, h("span", {}, label), meter(probability), percent(probability))),
    found.unknowns.length > 0 && h("p", { class: "trail" }, h("b", {}, "Unknown "), found.unknowns.join(" ")),
    found.evidence.length > 0 && table(["", "Says", "Share", "Report"], found.evidence.map((each) => [
      badge(each.stance, each.stance === "for" ? "good" : "bad"),
      [h("strong", {}, `${each.subject}: ${each.says}`), " ", each.note && badge(each.note, "warn"), h("blockquote", {}, each.words)],
      percent(each.share),
      [h("span", { class: "byline" }, `${each.origin ?? "No source named"} · ${when(each.time)}`), " ", each.documents[0] && reportButton(each.documents[0])],
    ]))));
}
