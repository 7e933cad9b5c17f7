// Writes numbers, times and names for people.
import { isReference } from "./fields.js";

const grouped = new Intl.NumberFormat("en");
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 21 });

export const count = (n) => grouped.format(n);
export const counted = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

function scaled(n, units) {
  let unit = 0;
  for (; n >= 999.5 && unit < units.length - 1; unit++) n /= 1000;
  return `${threeDigits.format(n)} ${units[unit]}`;
}

export const bytes = (n) => scaled(n, ["B", "kB", "MB", "GB"]);
export const duration = (nanoseconds) => scaled(nanoseconds, ["ns", "µs", "ms", "s"]);

// score writes a value of a number or a time. Intl reads a string without rounding it to a float.
export function score(field, text) {
  const { kind, spread = [] } = field;
  if (kind === "time") return text.replace(/T00:00(:00Z)?$|(\.\d+)?Z$/, "").replace("T", " ");
  const likeYears = spread[1] > 1500 && spread[2] < 2200;
  return Number.isFinite(Number(text)) && !likeYears && !isReference(field) ? exact.format(text) : text;
}

// brief cuts the middle out of a long name, since a survey's questions often differ only at the end.
export function brief(name, most = 64) {
  const letters = [...name];
  if (letters.length <= most) return name;
  const half = Math.floor(most / 2);
  const start = letters.slice(0, half).join(""), end = letters.slice(-half).join("");
  return `${start.replace(/\s+\S{0,12}$/, "")} … ${end.replace(/^\S{0,12}\s+/, "")}`;
}
