// The frame: who is looking, which page, and keeping it current.

import { download, get, listen, post, reconnect } from "./api.js";
import { askPage } from "./ask.js";
import {
  attempt,
  button,
  byId,
  dialog,
  empty,
  field,
  form,
  h,
  panel,
  refocus,
  toast,
} from "./dom.js";
import { plural, setZone, when } from "./format.js";
import { modelPage } from "./model.js";
import { nowPage } from "./now.js";
import { addReport, upload } from "./reports.js";
import { dropIfGone, joinRun, remember, session } from "./session.js";
import { situationPage } from "./situation.js";

const PAGES = { now: nowPage, situation: situationPage, ask: askPage, model: modelPage };
const NEW = "\u0000new";
const DOWNLOADS = [
  ["Briefing (Markdown)", "markdown", "md"],
  ["Table (CSV)", "csv", "csv"],
  ["Map layer (GeoJSON)", "geojson", "geojson"],
];
// Choosing one of these clears the choices within it.
const WITHIN = {
  team: { commander: null, episode: null },
  commander: { episode: null },
  episode: {},
};

let drawing = false;
let stale = false;
let pressed = false;
let playing = false;
let shown = null;
let retry;

const pageName = () =>
  Object.hasOwn(PAGES, location.hash.slice(1)) ? location.hash.slice(1) : "now";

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
  if (joinRun(overview.run)) return choose({ team: null });
  if (!session.team && overview.teams.length && !overview.teams.includes(overview.team)) {
    return choose({ team: overview.teams[0] });
  }
  if (dropIfGone("commander", overview.commanders)) return choose({ episode: null });
  dropIfGone("episode", overview.episodes);
  // Were it to follow whoever acted last, a click could log a decision in a colleague's name.
  if (!session.commander && overview.commanders.length && !overview.playback)
    remember({ commander: overview.commanders[0] });
  setZone(overview.timezone);
  const commander = session.commander ?? overview.commanders[0] ?? "desk";
  const episode = session.episode ?? overview.episodes[0] ?? "general";
  drawFrame(overview, commander, episode, name);
  const content = await PAGES[name]({ overview, commander, episode, refresh, choose });
  // Replacing a button between press and release would swallow the click.
  while (pressed) await new Promise((resume) => setTimeout(resume, 30));
  show(name, content);
}

function show(name, content) {
  const page = byId("page"),
    focused = document.activeElement;
  page.ariaBusy = "false";
  if (content === page.firstChild) return;
  const scrolled = [...page.querySelectorAll(".scroll")].map((box) => [
    box.scrollLeft,
    box.scrollTop,
  ]);
  page.replaceChildren(content);
  if (name === shown) {
    page
      .querySelectorAll(".scroll")
      .forEach((box, at) => box.scrollTo(...(scrolled[at] ?? [0, 0])));
    refocus(focused);
  }
  shown = name;
}

function drawFrame(overview, commander, episode, name) {
  for (const link of document.querySelectorAll("nav a"))
    link.ariaCurrent = link.hash === `#${name}` ? "page" : null;
  byId("team-label").hidden = new Set([...overview.teams, overview.team]).size < 2;
  options("team", overview.teams, overview.team);
  options("commander", overview.commanders, commander, "New commander…");
  options("episode", overview.episodes, episode, "New episode…");
  byId("time").textContent = overview.time
    ? when(overview.time, { year: "numeric" })
    : "No events yet";
  const reports = plural(overview.events.document ?? 0, "report");
  status(
    overview.backlog
      ? `Reading, ${overview.backlog} to go`
      : `${overview.playback ? "Replay" : "Live"} · ${reports}`,
    true,
  );
  complain(overview.problem && `New events are not being processed: ${overview.problem}`);
  const { playback } = overview;
  byId("playback").hidden = !playback;
  if (!playback) return;
  playing = playback.playing;
  byId("play").textContent = playing ? "Pause" : "Play";
  if (!pressed) Object.assign(byId("position"), { max: playback.length, value: playback.position });
  byId("position").ariaValueText = when(playback.time);
  byId("played").textContent =
    `${when(playback.time)} · ${playback.position} of ${playback.length}`;
  byId("notice").textContent = `${playback.notice} What you add here is not kept.`;
}

function options(id, names, chosen, fresh) {
  const all = [...new Set([...names, chosen])],
    select = byId(id),
    key = JSON.stringify(all);
  if (select.dataset.names !== key) {
    select.dataset.names = key;
    select.replaceChildren(
      ...all.map((name) => new Option(name, name)),
      ...(fresh ? [new Option(fresh, NEW)] : []),
    );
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
  clearTimeout(retry);
  retry = setTimeout(refresh, 2000);
}

function signIn() {
  const token = h("input", {
    name: "token",
    type: "password",
    required: true,
    autocomplete: "off",
  });
  return h(
    "div",
    { class: "narrow" },
    panel(
      "Sign in",
      null,
      h(
        "p",
        {},
        "This console needs your team’s token. Whoever runs it makes one with ",
        h("code", {}, "pds-stream token TEAM"),
        ".",
      ),
      form(
        "Sign in",
        async (values) => {
          sessionStorage.setItem("pds-token", values.token.trim());
          remember({ team: null });
          await get("overview");
          choose({ team: null, commander: null, episode: null });
        },
        field("Token", token),
      ),
    ),
  );
}

function choose(values) {
  remember(values);
  if ("team" in values) reconnect();
  refresh();
}

for (const [id, cleared] of Object.entries(WITHIN)) {
  byId(id).addEventListener("change", ({ target }) => {
    if (target.value !== NEW) return choose({ ...cleared, [id]: target.value });
    const box = dialog(
      `New ${id}`,
      form(
        "Start",
        ({ name }) => {
          choose({ ...cleared, [id]: name.trim() });
          box.close();
        },
        field(
          "Name",
          h("input", {
            name: "name",
            required: true,
            pattern: ".*\\S.*",
            maxlength: 500,
            autofocus: true,
          }),
        ),
      ),
    );
    refresh();
  });
}

const steer = (query) => post("playback", query).then(refresh);
byId("play").onclick = ({ target }) => attempt(target, () => steer({ playing: !playing }));
byId("position").onchange = ({ target }) =>
  steer({ position: target.value, playing: false }).catch((error) => toast(error.message, true));
byId("add").onclick = addReport;
byId("briefing").onclick = () =>
  dialog(
    "Download the situation",
    h("p", {}, "Every figure comes with its source, time and words."),
    h(
      "div",
      { class: "actions" },
      DOWNLOADS.map(([label, format, suffix]) =>
        button(label, () => download("briefing", { format }, `situation.${suffix}`)),
      ),
    ),
  );

addEventListener("pointerdown", ({ target }) => {
  pressed = !target.closest("select");
});
for (const name of ["pointerup", "pointercancel", "contextmenu", "blur"])
  addEventListener(name, () =>
    setTimeout(() => {
      pressed = false;
    }),
  );
addEventListener("dragover", (event) => event.preventDefault());
addEventListener("drop", (event) => {
  if (!event.dataTransfer.files.length) return;
  event.preventDefault();
  upload([...event.dataTransfer.files]).catch((error) => toast(error.message, true));
});
addEventListener("hashchange", () => {
  byId("page").ariaBusy = "true";
  refresh();
});
refresh();
listen(refresh);
