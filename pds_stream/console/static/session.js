// What this browser remembers: who is looking, at what, and what they have seen.

const KEY = "pds-session";

export const session = JSON.parse(localStorage.getItem(KEY) ?? "{}");

// Reports opened since the last decision: it cites them.
export const opened = new Set();

export function remember(values) {
  const changes = (key) => key in values && values[key] !== session[key];
  // What was listed for one commander says nothing of what is gone for another.
  if (changes("team")) delete session["listed commander"];
  if (changes("team") || changes("commander")) {
    delete session["listed episode"];
    opened.clear();
  }
  localStorage.setItem(KEY, JSON.stringify(Object.assign(session, values)));
}

// Forget names and marks that belong to another history. Says whether there were any.
export function joinRun(run) {
  if (session.run === run) return false;
  const stale = "run" in session;
  for (const key of stale ? Object.keys(session) : []) delete session[key];
  opened.clear();
  remember({ run });
  return stale;
}

// Forget a choice that was once listed and no longer is: an ended episode, an erased commander.
// A new name is not listed until its first decision. Says whether the choice was forgotten.
export function dropIfGone(kind, names) {
  const name = session[kind];
  const key = `listed ${kind}`;
  const gone = name != null && session[key] === name && !names.includes(name);
  if (gone) remember({ [kind]: null, [key]: null });
  else if (names.includes(name)) remember({ [key]: name });
  return gone;
}
