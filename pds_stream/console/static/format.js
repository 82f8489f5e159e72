// Numbers, times and beliefs in words.

let zone = "UTC";

// Times are shown in the team's zone, as they are in the sentences that the server writes.
export function setZone(name) {
  zone = name;
}

const clocks = new Map();

function clock(time, parts) {
  const options = { day: "numeric", month: "short", ...parts, timeZone: zone };
  const key = JSON.stringify(options);
  if (!clocks.has(key)) clocks.set(key, new Intl.DateTimeFormat("en-GB", options));
  return clocks.get(key).format(new Date(time));
}

const HOUR = { hour: "2-digit", minute: "2-digit" };
const isDated = (time) => time && new Date(time).getTime() !== 0;

export const day = (time) => (isDated(time) ? clock(time, {}) : "undated");
export const DAY_MS = 86400e3;

export function midnightBefore(time) {
  const [hours, minutes] = clock(time, HOUR).slice(-5).split(":").map(Number);
  return time - (time % 60e3) - (60 * hours + minutes) * 60e3;
}

export const hour = (time) => clock(time, HOUR);
export const when = (time, parts = {}) =>
  isDated(time) ? clock(time, { ...HOUR, timeZoneName: "short", ...parts }) : "undated";

export const number = (value) => Math.round(value).toLocaleString("en-US");
export const percent = (share) =>
  share < 0.005 ? "<1%" : share > 0.995 ? ">99%" : `${Math.round(share * 100)}%`;
export const signed = (value) => `${value < -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const words = (name) => name.replaceAll("_", " ");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const placeName = (place) => place?.name ?? "Whole incident";

const BOUNDS = { at_least: "at least ", at_most: "up to ", about: "about " };

// A belief's own wording in its two parts: "about 188,000" and "houses damaged or destroyed".
export function figureAndNoun({ label, measure }) {
  const at = label.lastIndexOf(words(measure));
  return [label.slice(0, at).trim(), label.slice(at)];
}

// A tilde marks what is only feared or estimated.
export const hedged = (belief, text) => (belief.unconfirmed ? `~${text}` : text);

export function claimText(claim) {
  const where = claim.place ? ` in ${claim.place}` : "";
  if (claim.value == null) return `${words(claim.measure)}: ${words(claim.level ?? "")}${where}`;
  const unit = claim.unit === "families" ? "families " : "";
  const noun = `${unit}${words(claim.measure)}${claim.combined ? " or destroyed" : ""}${where}`;
  // The value of a word such as "hundreds" is only the least that it can mean.
  if (claim.vague) return `${noun}, with no exact figure`;
  const range = claim.high ? ` to ${number(claim.high)}` : "";
  const more = claim.increment ? " more" : "";
  return `${BOUNDS[claim.bound] ?? ""}${number(claim.value)}${range}${more} ${noun}`;
}
