// Now: the next steps, alerts, what to read and what has changed.

import { get, send } from "./api.js";
import { showAnswer } from "./ask.js";
import { badge, button, dialog, empty, field, form, h, meter, panel, toast } from "./dom.js";
import { openFigure } from "./figure.js";
import { percent, plural, signed, when, words } from "./format.js";
import { byline, reportButton } from "./reports.js";
import { opened, remember, session } from "./session.js";

const BASIS = { own: "From your own decisions", team: "From the team’s decisions", none: "" };
const THIN = 5;

export async function nowPage(context) {
  const { overview, commander, episode } = context;
  const markKey = `mark ${JSON.stringify([overview.team, commander])}`;
  const view = await get("now", { commander, episode, since: session[markKey] });
  const seen = button("Mark as seen", () => context.choose({ [markKey]: view.mark }), {
    "data-key": "seen",
  });
  return h(
    "div",
    { class: "columns now" },
    h("div", {}, stepsPanel(view, context)),
    h("div", {}, alertsPanel(view, context)),
    h(
      "div",
      {},
      readingPanel(view, context),
      panel(
        "Changed since I last looked",
        view.news.length > 0 && seen,
        view.news.length
          ? h("ul", { class: "scroll" }, view.news.map(newsItem))
          : empty("Nothing has changed."),
        view.more_news &&
          h("p", {}, h("a", { href: "#situation" }, "More has changed: see the situation")),
      ),
    ),
  );
}

// `accepted` names the advice that was followed, so that it is not taken for a free choice.
async function log(context, action, target, accepted) {
  const { commander, episode } = context;
  const asks = action === "ask" && target;
  const decision = asks
    ? { type: "query", commander, episode, text: target }
    : {
        type: "action",
        commander,
        episode,
        action,
        target: target || null,
        documents: [...opened],
      };
  await send(...(accepted ? [verdictOn(accepted, "accepted", commander)] : []), decision);
  remember({ commander, episode });
  toast(`Logged: ${words(action)}${target ? ` → ${target}` : ""}`);
  if (asks) showAnswer(target, context);
  else opened.clear();
}

const verdictOn = (recommendation, verdict, commander) => ({
  type: "feedback",
  commander,
  recommendation,
  verdict,
});
const judge = (label, id, verdict, { commander }, kind) =>
  button(
    label,
    () => send(verdictOn(id, verdict, commander)).then(() => toast(`Noted: ${verdict}.`)),
    { class: kind, "data-key": `${verdict} ${id}` },
  );

function stepsPanel(view, context) {
  const { transitions, course, basis, find_out: findOut } = view.advice;
  return panel(
    "Next steps",
    h("span", { class: "byline" }, BASIS[basis]),
    view.so_far.length > 0 &&
      h("p", { class: "trail" }, h("b", {}, "So far "), view.so_far.map(words).join(" → ")),
    transitions.length
      ? h(
          "ol",
          {},
          transitions.map((step, rank) => stepItem(step, rank, view, context)),
        )
      : empty("No past decisions to go on yet. Log what you do, and advice will follow."),
    course.length > 0 &&
      h("p", { class: "trail" }, h("b", {}, "Likely course "), course.map(words).join(" → ")),
    findOut && h("p", { class: "trail" }, h("b", {}, "Find out "), findOut),
    h(
      "div",
      { class: "actions" },
      button("Log another decision", () => otherDecision(context), { "data-key": "other" }),
      view.so_far.length > 0 &&
        button("End episode", () => endEpisode(context), { "data-key": "end" }),
    ),
  );
}

function stepItem(step, rank, view, context) {
  const followed = view.issued ?? view.advice.id;
  const precedents = step.similar
    .map((name) => view.precedents[name])
    .filter((each) => each.steps.length);
  return h(
    "li",
    { class: rank ? "step" : "step first" },
    h("span", { class: "rank" }, rank + 1),
    h(
      "div",
      {},
      h("h3", {}, words(step.action), step.target && h("span", {}, ` → ${step.target}`)),
      h(
        "div",
        { class: "facts" },
        meter(step.probability),
        `${percent(step.probability)} likely`,
        badge(`value ${signed(step.value)}`),
        badge(plural(step.support, "past decision"), step.support < THIN ? "warn" : ""),
      ),
      h("p", {}, step.why),
      precedents.map((each) =>
        h(
          "p",
          { class: "byline" },
          h("b", {}, `As in ${each.episode}`),
          each.score != null && ` (score ${Number(each.score.toPrecision(4))})`,
          `: ${each.steps.map(words).join(" → ")}`,
        ),
      ),
    ),
    h(
      "div",
      { class: "actions stack" },
      button(
        step.action === "ask" ? "Ask this" : "Log this",
        () => log(context, step.action, step.target, followed),
        { class: rank ? "" : "primary", "data-key": `log ${rank}` },
      ),
      rank === 0 && view.issued && judge("Dismiss", view.issued, "dismissed", context),
    ),
  );
}

function otherDecision(context) {
  const box = dialog(
    "Log a decision",
    form(
      "Log",
      async ({ action, target }) => {
        await log(context, action.trim(), target.trim());
        box.close();
      },
      field(
        "Action",
        h("input", { name: "action", required: true, autofocus: true, placeholder: "survey" }),
      ),
      field("Target", h("input", { name: "target", placeholder: "Optional" })),
    ),
  );
}

function endEpisode({ commander, episode, choose }) {
  const box = dialog(
    `End ${episode}`,
    form(
      "End",
      async ({ score }) => {
        await send({
          type: "outcome",
          commander,
          episode,
          score: score === "" ? null : Number(score),
        });
        box.close();
        choose({ episode: null });
      },
      field(
        "How well did it go? Higher is better; leave empty for no score",
        h("input", { name: "score", type: "number", step: "any", autofocus: true }),
      ),
    ),
  );
}

function readingPanel({ advice, reports }, context) {
  const item = ({ id, why }) =>
    h(
      "li",
      {},
      h("p", {}, why),
      h(
        "div",
        { class: "actions spaced" },
        Object.hasOwn(reports, id) && [byline(reports[id]), reportButton(id)],
        judge("Mark as read", id, "accepted", context, "link"),
        judge("Not useful", id, "dismissed", context, "link"),
      ),
    );
  return panel(
    "What to read",
    null,
    advice.documents.length
      ? h("ul", {}, advice.documents.map(item))
      : empty("Nothing unread calls for attention."),
  );
}

function alertsPanel({ alerts, revised }, context) {
  const timed = [
    ...alerts.map((alert) => [alert.time, alertItem(alert, context)]),
    ...revised.map((answer) => [answer.time, answerItem(answer, context)]),
  ];
  const items = timed.sort(([a], [b]) => Date.parse(b) - Date.parse(a)).map(([, item]) => item);
  return panel(
    "Alerts",
    null,
    items.length ? h("ul", { class: "scroll tall" }, items) : empty("No alert is waiting."),
  );
}

function alertItem(alert, context) {
  const grave = alert.withdraws || alert.news.some((news) => news.grave);
  return h(
    "li",
    { class: grave ? "alert grave" : "alert" },
    h(
      "span",
      { class: "byline" },
      badge(alert.episode ?? "whole team"),
      alert.withdraws && badge("advice withdrawn", "bad"),
      when(alert.time),
    ),
    alert.news.length
      ? alert.news.map((news) => newsLine(news, alert.id))
      : h("p", {}, "A report that earlier advice rested on is withdrawn."),
    alert.more > 0 && h("p", { class: "byline" }, `And ${plural(alert.more, "more change")}.`),
    h(
      "div",
      { class: "actions" },
      judge("Accept", alert.id, "accepted", context),
      judge("Dismiss", alert.id, "dismissed", context),
      judge("Snooze", alert.id, "snoozed", context),
      alert.documents.map((id) => reportButton(id)),
    ),
  );
}

function answerItem(answer, context) {
  return h(
    "li",
    { class: "alert" },
    h("span", { class: "byline" }, badge("answer changed", "warn"), when(answer.time)),
    h("p", {}, h("b", {}, answer.question)),
    h("p", {}, answer.text),
    h("div", { class: "actions" }, judge("Noted", answer.id, "accepted", context)),
  );
}

function newsItem(news) {
  return h(
    "li",
    {},
    h(
      "span",
      { class: "byline" },
      news.grave && badge("grave", "bad"),
      news.belief.disputed && badge("disputed", "warn"),
      when(news.time),
    ),
    newsLine(news, "news"),
  );
}

const newsLine = ({ text, belief }, owner) =>
  h(
    "p",
    {},
    button(text, () => openFigure(belief), { class: "plain", "data-key": `${owner} ${text}` }),
  );
