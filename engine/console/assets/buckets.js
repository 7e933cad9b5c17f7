// Chooses round edges for counting a number or a time, and reads the names of buckets.
import { score } from "./format.js";

// edgesOf returns up to about `most` ascending edges, as text, across the bulk of a field's values.
export function edgesOf(field, most) {
  const edges = field.kind === "time" ? timeEdges(field.spread, most) : numberEdges(field.spread.map(Number), most).map(String);
  return edges.length ? [...new Set(edges)] : [field.spread[1]];
}

// multiples returns those of a step above low and up to high, rid of the noise of binary fractions.
function multiples(step, low, high) {
  const first = Math.floor(low / step) + 1;
  return Array.from({ length: Math.floor(high / step) - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(15)));
}

function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

function numberEdges([low, median, high], most) {
  if (!Number.isFinite(high - low) || high <= low) return [];
  const whole = [low, median, high].every(Number.isInteger);
  if (low < 0 || median <= 0 || high < 8 * median) return multiples(Math.max(roundStep((high - low) / most), whole ? 1 : 0), low, high);

  // With a long tail, equal steps would put nearly everything in the first bucket.
  const from = low || median / 10;
  const powers = multiples(1, Math.log10(from) - 1, Math.log10(high));
  const ladders = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]].map((factors) =>
    powers.flatMap((power) => factors.map((factor) => Number(`${factor}e${power}`)))
      .filter((edge) => edge > from && edge <= high && (!whole || Number.isInteger(edge))));
  return ladders.find((edges) => edges.length <= most) ?? ladders.at(-1).slice(-most);
}

function timeEdges(spread, most) {
  const [low, , high] = spread.map((text) => new Date(text));
  const written = (time, length) => new Date(time).toISOString().slice(0, length);
  const minute = 60_000, day = 1440 * minute;
  const step = [1, 10, 60, 360, 1440, 2880, 10_080].map((n) => n * minute).find((step) => (high - low) / step <= most);
  if (step) return multiples(step, low, high).map((time) => written(time, step < day ? 16 : 10));

  const [first, last] = [low, high].map((date) => 12 * date.getUTCFullYear() + date.getUTCMonth());
  const months = [1, 3, 6].find((n) => (last - first) / n <= most) ?? 12 * Math.max(1, roundStep((last - first) / 12 / most));
  return multiples(months, first, last).map((month) => written(new Date(0).setUTCFullYear(0, month), months < 12 ? 7 : 4));
}

// boundsOf returns where a bucket starts and where the next does. Either may be "".
export const boundsOf = (bucket) => [...bucket.split(".."), ""].slice(0, 2);

export function bucketLabel(field, bucket) {
  const [from, to] = boundsOf(bucket).map((edge) => edge && score(field, edge));
  if (!from) return `${field.kind === "time" ? "before" : "under"} ${to}`;
  if (!to) return `${from} and ${field.kind === "time" ? "later" : "up"}`;
  return `${from} – ${to}`;
}
