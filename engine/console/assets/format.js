// Writes numbers, times and names for people.
import { isIdentifier } from "./fields.js";
import { isTemporal } from "./traits.js";

const grouped = new Intl.NumberFormat("en");
const threeDigits = new Intl.NumberFormat("en", { maximumSignificantDigits: 3 });
const exact = new Intl.NumberFormat("en", { maximumSignificantDigits: 21 });

export const count = (n) => grouped.format(n);
export const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
export const percent = (part, whole) => `${(whole ? (100 * part) / whole : 0).toFixed(1)}%`;

function scaled(n, units) {
  let unit = 0;
  while (n >= 999.5 && unit < units.length - 1) {
    n /= 1000;
    unit++;
  }
  return `${threeDigits.format(n)} ${units[unit]}`;
}

export const bytes = (n) => scaled(n, ["B", "kB", "MB", "GB"]);
export const distance = (metres) => (metres < 999.5 ? `${threeDigits.format(metres)} m` : `${threeDigits.format(metres / 1000)} km`);
export const duration = (nanoseconds) => scaled(nanoseconds, ["ns", "µs", "ms", "s"]);

// formatScore writes a value of a number or a time. A number gets thousands separators, unless the field
// seems to hold years or ids.
export function formatScore(field, text) {
  if (isTemporal(field)) return text.replace(/T00:00(:00Z)?$|(\.\d+)?Z$/, "").replace("T", " ");
  const [, median, high] = field.spread ?? [];
  const likeYears = median > 1500 && high < 2200;
  if (likeYears || isIdentifier(field) || !Number.isFinite(Number(text))) return text;
  return exact.format(text); // Intl reads a string without rounding it to a float
}

// abbreviate cuts the middle out of a long name, since a survey's questions often differ only at the end.
export function abbreviate(name, limit = 64) {
  const letters = [...name];
  if (letters.length <= limit) return name;
  const half = Math.floor(limit / 2);
  const start = letters.slice(0, half).join("");
  const end = letters.slice(-half).join("");
  return `${start.replace(/\s+\S{0,12}$/, "")} … ${end.replace(/^\S{0,12}\s+/, "")}`;
}
