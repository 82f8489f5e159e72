// Numbers, times and beliefs in words.

const TIME = new Intl.DateTimeFormat("en-GB", {
  day: "numeric", month: "short", hour: "2-digit", minute: "2-digit", timeZone: "UTC",
});
const DAY = new Intl.DateTimeFormat("en-GB", { day: "numeric", month: "short", timeZone: "UTC" });

export const number = (value) => Math.round(value).toLocaleString("en-US");
export const percent = (share) => (share < 0.005 ? "<1%" : share > 0.995 ? ">99%" : `${Math.round(share * 100)}%`);
export const signed = (value) => `${value < -0.005 ? "−" : "+"}${Math.abs(value).toFixed(2)}`;
export const when = (time) => (time && Date.parse(time) ? `${TIME.format(new Date(time))} UTC` : "undated");
export const day = (time) => DAY.format(new Date(time));
export const words = (name) => name.replaceAll("_", " ");
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? "" : "s"}`;
export const placeName = (place) => place?.name ?? "Whole incident";

const BOUNDS = { at_least: "at least ", at_most: "up to ", about: "about " };

export function claimText(claim) {
  const where = claim.place ? ` in ${claim.place}` : "";
  if (claim.value == null) return `${words(claim.measure)}: ${words(claim.level ?? "")}${where}`;
  const range = claim.high ? ` to ${number(claim.high)}` : "";
  const unit = claim.unit === "families" ? " families" : "";
  const figure = `${BOUNDS[claim.bound] ?? ""}${number(claim.value)}${range}${claim.increment ? " more" : ""}`;
  return `${figure}${unit} ${words(claim.measure)}${where}`;
}
