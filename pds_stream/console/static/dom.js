// Building elements. Strings only ever become text nodes, so a report can never be markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes ?? {})) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (value !== false && value != null)
      element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const h = (tag, attributes, ...children) =>
  fill(document.createElement(tag), attributes, children);
export const svg = (tag, attributes, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);
// A picture drawn for a desk would shrink its labels to nothing on a phone.
export const ON_PHONE = matchMedia("(max-width: 640px)").matches;
export const byId = (id) => document.getElementById(id);

export const empty = (text) => h("p", { class: "empty" }, text);
export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);
export const panel = (title, extra, ...body) =>
  h(
    "section",
    { class: "panel", "aria-label": title },
    h("header", {}, h("h2", {}, title), extra),
    body,
  );
export const tile = (label, value, note) =>
  h("div", { class: "tile" }, h("span", {}, label), h("strong", {}, value), h("small", {}, note));
export const field = (label, input) => h("label", { class: "field" }, h("span", {}, label), input);

export const table = (headings, rows) =>
  h(
    "div",
    { class: "scroll", tabindex: 0, "data-key": `table ${headings}` },
    h(
      "table",
      {},
      h(
        "thead",
        {},
        h(
          "tr",
          {},
          headings.map((text) => h("th", { scope: "col" }, text)),
        ),
      ),
      h(
        "tbody",
        {},
        rows.map((cells) =>
          h(
            "tr",
            {},
            cells.map((cell) => h("td", {}, cell)),
          ),
        ),
      ),
    ),
  );

export function meter(share) {
  const bar = h("i");
  bar.style.width = `${Math.round(share * 100)}%`;
  return h("span", { class: "meter", "aria-hidden": "true" }, bar);
}

export function toast(text, failed = false) {
  const note = h("p", { class: failed ? "failed" : "" }, text);
  byId("toast").replaceChildren(note);
  setTimeout(() => note.remove(), failed ? 12000 : 4000);
}

// The control is disabled until the work ends, so that a double click logs one decision.
export const button = (label, work, attributes = {}) =>
  h(
    "button",
    { type: "button", ...attributes, onclick: (event) => attempt(event.currentTarget, work) },
    label,
  );

// By key, because the page may be redrawn between the two clicks.
const busy = new Set();

export async function attempt(control, work) {
  const key = control.dataset.key ?? control;
  if (busy.has(key)) return;
  busy.add(key);
  control.ariaDisabled = "true";
  try {
    await work();
  } catch (error) {
    const shown = control.closest("dialog")?.querySelector(".error");
    if (shown) shown.textContent = error.message;
    else toast(error.message, true);
  } finally {
    setTimeout(() => {
      busy.delete(key);
      control.ariaDisabled = "false";
    }, 400);
  }
}

export function form(submit, work, ...fields) {
  const control = h("button", { class: "primary" }, submit);
  const onsubmit = (event) => {
    event.preventDefault();
    attempt(control, () => work(Object.fromEntries(new FormData(event.target)), event.target));
  };
  return h("form", { onsubmit }, fields, control);
}

// Give the focus back to a control, or to the one that a redraw has put in its place.
export function refocus(control) {
  const twins = [...byId("page").querySelectorAll("[data-key]")];
  const target = control.isConnected
    ? control
    : twins.find((twin) => twin.dataset.key === control.dataset?.key);
  target?.focus({ preventScroll: true });
}

export function dialog(title, ...body) {
  const opener = document.activeElement;
  const onclose = () => {
    box.remove();
    refocus(opener);
  };
  const box = h(
    "dialog",
    { "aria-label": title, onclose },
    h("header", {}, h("h2", {}, title), h("button", { onclick: () => box.close() }, "Close")),
    h("p", { class: "error", role: "alert" }),
    h("div", { class: "body" }, body),
  );
  document.body.append(box);
  box.showModal();
  return box;
}
