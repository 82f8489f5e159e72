// Reading a report, striking out a claim, and adding reports.

import { get, post, send } from "./api.js";
import { badge, button, dialog, empty, field, form, h, toast } from "./dom.js";
import { claimText, plural, when } from "./format.js";
import { opened } from "./session.js";

export const byline = (report) =>
  h(
    "span",
    { class: "byline" },
    `${report.source ?? "No source named"} · ${when(report.time)}`,
    report.link && [
      " · ",
      h("a", { href: report.link, target: "_blank", rel: "noopener noreferrer" }, "source"),
    ],
  );

export const reportButton = (id, label = "Open report") =>
  button(label, () => openReport(id), { class: "link", "data-key": `report ${id} ${label}` });

export function statement({ report, position, claim, struck }, withReport) {
  const strike = button(
    "Strike out",
    async () => {
      if (!confirm(`Strike out “${claimText(claim)}” for the whole team? This cannot be undone.`))
        return;
      await send({ type: "retraction", document: report.id, claim: position });
      item.replaceWith(statement({ report, position, claim, struck: true }, withReport));
    },
    { class: "danger" },
  );
  const item = h(
    "li",
    { class: struck ? "statement struck" : "statement" },
    h(
      "div",
      {},
      h("strong", {}, claimText(claim)),
      " ",
      claim.status && badge(claim.status, "warn"),
      claim.comparison && badge("another disaster"),
      claim.subgroup && badge(`only ${claim.subgroup}`),
      claim.side_event && badge(`in a ${claim.side_event}`),
      claim.origin && badge(claim.origin),
      struck && badge("struck out", "bad"),
      h("blockquote", {}, claim.words),
      withReport && h("div", {}, byline(report), " · ", reportButton(report.id)),
    ),
    !struck && strike,
  );
  return item;
}

function highlighted(text, statements) {
  const characters = Array.from(text); // Offsets count code points, as Python does.
  const parts = [];
  let at = 0;
  const spans = statements.map(({ claim }) => [claim.start ?? 0, claim.end ?? 0]);
  for (const [start, end] of spans.sort(([a], [b]) => a - b)) {
    if (end <= at) continue;
    const from = Math.max(at, start);
    parts.push(
      characters.slice(at, from).join(""),
      h("mark", {}, characters.slice(from, end).join("")),
    );
    at = end;
  }
  return [...parts, characters.slice(at).join("")];
}

export async function openReport(id) {
  const report = await get("report", { id });
  if (!report.withdrawn && !report.exercise) opened.add(id);
  dialog(
    report.heading.title ?? "Report",
    h(
      "p",
      {},
      byline(report.heading),
      " ",
      report.exercise && badge("exercise: not real", "bad"),
      report.withdrawn && badge("withdrawn", "bad"),
      report.copy_of && reportButton(report.copy_of, "A copy of an earlier report"),
    ),
    h("p", { class: "text", tabindex: 0 }, highlighted(report.text, report.statements)),
    report.note && h("p", { class: "byline" }, report.note),
    h("h3", {}, "Claims read in it"),
    report.statements.length
      ? h(
          "ul",
          {},
          report.statements.map((each) => statement(each, false)),
        )
      : empty("None."),
  );
}

export async function upload(files, query = {}) {
  let accepted = 0;
  for (const file of files)
    accepted += (await post("files", { name: file.name, ...query }, file)).accepted;
  toast(`Stored ${plural(accepted, "event")}.`);
}

export function addReport() {
  const chooser = h("input", { type: "file", multiple: true });
  const box = dialog(
    "Add a report",
    form(
      "Add",
      async ({ text, source, incident }) => {
        const about = { source: source.trim() || null, incident: incident.trim() || null };
        if (!text.trim() && !chooser.files.length)
          throw new Error("Paste some text or choose a file.");
        if (chooser.files.length) await upload([...chooser.files], about);
        if (text.trim())
          await send({ type: "document", text, ...about }).then(() => toast("Report stored."));
        box.close();
      },
      field("Text", h("textarea", { name: "text", rows: 7, autofocus: true })),
      field("Or files (you can also drop them on any page)", chooser),
      field("Source", h("input", { name: "source", placeholder: "Who says so" })),
      field("Incident", h("input", { name: "incident", placeholder: "Optional" })),
    ),
  );
}
