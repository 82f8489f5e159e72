// The frame: who is looking, which page, and keeping it current.

import { download, get, listen, post, reconnect, remember, session } from "./api.js";
import { askPage } from "./ask.js";
import { attempt, button, byId, dialog, empty, field, form, h, panel, toast } from "./dom.js";
import { plural, when } from "./format.js";
import { modelPage } from "./model.js";
import { nowPage } from "./now.js";
import { addReport, upload } from "./reports.js";
import { situationPage } from "./situation.js";

const PAGES = { now: nowPage, situation: situationPage, ask: askPage, model: modelPage };
const NEW = "\u0000new";
let drawing = false, stale = false, pressed = false, shown = null, playing = false;

const pageName = () => (Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : "now");

async function refresh() {
  stale = true;
  if (drawing) return;
  drawing = true;
  while (stale) {
    stale = false;
    await draw().catch(fail);
    await new Promise((resume) => setTimeout(resume, 150));
  }
  drawing = false;
}

async function draw() {
  const name = pageName();
  const overview = await get("overview", { commander: session.commander });
  if (!session.team && overview.teams.length && !overview.teams.includes(overview.team)) {
    return choose({ team: overview.teams[0] });
  }
  const commander = session.commander ?? overview.commanders[0] ?? "desk";
  const episode = session.episode ?? overview.episodes[0] ?? "general";
  drawFrame(overview, commander, episode, name);
  const content = await PAGES[name]({ overview, commander, episode, refresh, choose });
  // Replacing a button between press and release would swallow the click.
  while (pressed) await new Promise((resume) => setTimeout(resume, 30));
  show(name, content);
}

function show(name, content) {
  const page = byId("page"), focused = document.activeElement;
  if (content === page.firstChild) return;
  const scrolled = [...page.querySelectorAll(".scroll")].map((box) => [box.scrollLeft, box.scrollTop]);
  page.replaceChildren(content);
  if (name === shown) {
    page.querySelectorAll(".scroll").forEach((box, at) => box.scrollTo(...(scrolled[at] ?? [0, 0])));
    const twin = (each) => each.dataset.key && each.dataset.key === focused.dataset?.key;
    (focused.isConnected ? focused : [...page.querySelectorAll("[data-key]")].find(twin))?.focus({ preventScroll: true });
  }
  shown = name;
}

function drawFrame(overview, commander, episode, name) {
  for (const link of document.querySelectorAll("nav a")) link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  byId("team-label").hidden = new Set([...overview.teams, overview.team]).size < 2;
  options("team", overview.teams, overview.team);
  options("commander", overview.commanders, commander, "New commander…");
  options("episode", overview.episodes, episode, "New episode…");
  byId("time").textContent = overview.time ? `${overview.time.slice(0, 10)} ${overview.time.slice(11, 16)} UTC` : "No events yet";
  const reports = plural(overview.events.document ?? 0, "report");
  status(overview.backlog ? `Reading, ${overview.backlog} to go` : `${overview.playback ? "Replay" : "Live"} · ${reports}`, true);
  complain(overview.problem && `New events are not being processed: ${overview.problem}`);
  const { playback } = overview;
  byId("playback").hidden = !playback;
  if (!playback) return;
  playing = playback.playing;
  byId("play").textContent = playing ? "Pause" : "Play";
  if (!pressed) Object.assign(byId("position"), { max: playback.length, value: playback.position });
  byId("position").ariaValueText = when(playback.time);
  byId("played").textContent = `${when(playback.time)} · ${playback.position} of ${playback.length}`;
  byId("notice").textContent = `${playback.notice} What you add here is not kept.`;
}

function options(id, names, chosen, fresh) {
  const all = [...new Set([...names, chosen])], select = byId(id), key = JSON.stringify(all);
  if (select.dataset.names !== key) {
    select.dataset.names = key;
    select.replaceChildren(...all.map((name) => new Option(name, name)), ...(fresh ? [new Option(fresh, NEW)] : []));
  }
  select.value = chosen;
}

function status(text, well) {
  Object.assign(byId("status"), { textContent: text, className: well ? "well" : "unwell" });
}

function complain(text) {
  Object.assign(byId("problem"), { textContent: text ?? "", hidden: !text });
}

function fail(error) {
  if (error.status === 403 && session.team) return choose({ team: null });
  status(error.status === 401 ? "Signed out" : "Not current", false);
  if (error.status === 401) return shown === "sign-in" || show("sign-in", signIn());
  complain(`${error.message} What is shown may be out of date; trying again.`);
  if (!shown) show(null, empty("Nothing could be loaded yet."));
  setTimeout(refresh, 2000);
}

function signIn() {
  const token = h("input", { name: "token", type: "password", required: true, autocomplete: "off" });
  return h("div", { class: "narrow" }, panel("Sign in", null,
    h("p", {}, "This console needs your team’s token. Whoever runs it makes one with ", h("code", {}, "pds-stream token TEAM"), "."),
    form("Sign in", async (values) => {
      sessionStorage.setItem("pds-token", values.token.trim());
      remember({ team: null });
      await get("overview");
      choose({ team: null, commander: null, episode: null });
    }, field("Token", token))));
}

function choose(values) {
  remember(values);
  if ("team" in values) reconnect();
  refresh();
}

for (const [id, cleared] of Object.entries({ team: { commander: null, episode: null }, commander: { episode: null }, episode: {} })) {
  byId(id).addEventListener("change", ({ target }) => {
    if (target.value !== NEW) return choose({ ...cleared, [id]: target.value });
    const box = dialog(`New ${id}`, form("Start", ({ name }) => {
      choose({ ...cleared, [id]: name.trim() });
      box.close();
    }, field("Name", h("input", { name: "name", required: true, pattern: ".*\\S.*", maxlength: 500, autofocus: true }))));
    refresh();
  });
}

const steer = (query) => post("playback", query).then(refresh);
byId("play").onclick = ({ target }) => attempt(target, () => steer({ playing: !playing }));
byId("position").onchange = ({ target }) => steer({ position: target.value, playing: false }).catch((error) => toast(error.message, true));
byId("add").onclick = addReport;
byId("briefing").onclick = () => dialog("Download the situation",
  h("p", {}, "Every figure comes with its source, time and words."),
  h("div", { class: "actions" }, [["Briefing (Markdown)", "markdown", "md"], ["Table (CSV)", "csv", "csv"], ["Map layer (GeoJSON)", "geojson", "geojson"]]
    .map(([label, format, suffix]) => button(label, () => download("briefing", { format }, `situation.${suffix}`)))));

addEventListener("pointerdown", ({ target }) => { pressed = !target.closest("select"); });
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"]) addEventListener(name, () => setTimeout(() => { pressed = false; }));
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  upload([...event.dataTransfer.files]).catch((error) => toast(error.message, true));
});
addEventListener("hashchange", refresh);
refresh();
listen(refresh);
