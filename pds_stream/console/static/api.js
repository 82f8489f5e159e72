// Talking to the server.

import { session } from "./session.js";

async function request(path, query = {}, options = {}) {
  const given = Object.entries({ team: session.team, ...query }).filter(
    ([, value]) => value != null,
  );
  const token = sessionStorage.getItem("pds-token");
  let response;
  try {
    response = await fetch(`api/${path}?${new URLSearchParams(given)}`, {
      ...options,
      headers: token ? { authorization: `Bearer ${token}` } : {},
    });
  } catch {
    throw new Error("The server cannot be reached.");
  }
  if (response.ok) return response;
  const { error } = await response
    .json()
    .catch(() => ({ error: `The server failed (${response.status}).` }));
  throw Object.assign(new Error(error), { status: response.status });
}

export const get = async (path, query) => (await request(path, query)).json();
export const post = async (path, query, body) =>
  (await request(path, query, { method: "POST", body })).json();
export const send = (...events) =>
  post("events", {}, events.map((event) => JSON.stringify(event)).join("\n"));

export async function download(path, query, name) {
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await (await request(path, query)).blob());
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 10000);
}

// EventSource cannot send a token, so fetch reads the stream. Any event means "look again".
let listening;
export const reconnect = () => listening?.abort();

// A browser allows six connections to a server, so a tab that nobody sees gives up its stream.
document.addEventListener("visibilitychange", () => document.hidden && reconnect());
const inView = () =>
  document.hidden &&
  new Promise((resume) => document.addEventListener("visibilitychange", resume, { once: true }));

export async function listen(changed) {
  for (;;) {
    await inView();
    listening = new AbortController();
    try {
      const response = await request("stream", {}, { signal: listening.signal });
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
        if (chunk.value !== ": alive\n\n") changed();
      }
    } catch {
      changed();
      if (!listening.signal.aborted) await new Promise((resume) => setTimeout(resume, 1500));
    }
  }
}
