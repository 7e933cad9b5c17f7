// Chooses round edges for counting a number or a time in buckets, and reads the names of buckets.
import { formatScore } from "./format.js";
import { isTemporal } from "./traits.js";

// edgesOf returns up to about `limit` ascending edges, as text. They span the field's `spread`, which is
// its 2nd, 50th and 98th percentile.
export function edgesOf(field, limit) {
  const edges = isTemporal(field) ? timeEdges(field.spread, limit) : numberEdges(field.spread.map(Number), limit).map(String);
  const median = field.spread[1];
  return edges.length ? [...new Set(edges)] : [median];
}

// multiples returns the multiples of a step that are above low and at most high. They are rounded to 15
// digits, so that 3 times 0.1 gives 0.3.
function multiples(step, low, high) {
  const first = Math.floor(low / step) + 1;
  const last = Math.floor(high / step);
  return Array.from({ length: last - first + 1 }, (_, i) => Number(((first + i) * step).toPrecision(15)));
}

// roundStep returns the smallest step of at least `least` that is 1, 2 or 5 times a power of ten.
function roundStep(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * [1, 2, 5, 10].find((factor) => factor * power >= least);
}

function numberEdges([low, median, high], limit) {
  if (!Number.isFinite(high - low) || high <= low) return [];
  const integers = [low, median, high].every(Number.isInteger);
  // With a long tail, equal steps would put nearly everything in the first bucket.
  const longTail = low >= 0 && median > 0 && high >= 8 * median;
  if (longTail) return logarithmicEdges(low || median / 10, high, integers, limit);
  const step = Math.max(roundStep((high - low) / limit), integers ? 1 : 0);
  return multiples(step, low, high);
}

// Each list has the edges within one power of ten. The finest comes first.
const logarithmicScales = [[1, 1.5, 2, 3, 5, 7], [1, 2, 5], [1, 3], [1]];

// logarithmicEdges uses the finest scale that fits the limit. If none fits, it keeps the highest powers of ten.
function logarithmicEdges(low, high, integers, limit) {
  const exponents = multiples(1, Math.log10(low) - 1, Math.log10(high));
  const usable = (edge) => edge > low && edge <= high && (!integers || Number.isInteger(edge));
  const candidates = logarithmicScales.map((factors) =>
    exponents.flatMap((exponent) => factors.map((factor) => Number(`${factor}e${exponent}`))).filter(usable));
  return candidates.find((edges) => edges.length <= limit) ?? candidates.at(-1).slice(-limit);
}

const minute = 60_000;
const hour = 60 * minute;
const day = 24 * hour;
const fixedSteps = [minute, 10 * minute, hour, 6 * hour, day, 2 * day, 7 * day];

// isoPrefix writes a time in ISO 8601, cut to the length of an example.
const isoPrefix = (time, example) => new Date(time).toISOString().slice(0, example.length);

function timeEdges(spread, limit) {
  const [low, , high] = spread.map((text) => new Date(text));
  const step = fixedSteps.find((step) => (high - low) / step <= limit);
  if (!step) return monthEdges(low, high, limit);
  const precision = step < day ? "2026-01-31T09:30" : "2026-01-31";
  return multiples(step, low, high).map((time) => isoPrefix(time, precision));
}

// monthEdges steps by whole months or years. It counts months from the start of year 0.
function monthEdges(low, high, limit) {
  const [first, last] = [low, high].map((date) => 12 * date.getUTCFullYear() + date.getUTCMonth());
  const months = last - first;
  const step = [1, 3, 6].find((step) => months / step <= limit) ?? 12 * Math.max(1, roundStep(months / 12 / limit));
  const precision = step < 12 ? "2026-01" : "2026";
  return multiples(step, first, last).map((month) => isoPrefix(new Date(0).setUTCFullYear(0, month), precision));
}

// boundsOf returns where a bucket starts and where the next one does. An open end is "".
export function boundsOf(bucket) {
  const [from, to = ""] = bucket.split("..");
  return [from, to];
}

export function bucketLabel(field, bucket) {
  const [from, to] = boundsOf(bucket).map((edge) => edge && formatScore(field, edge));
  if (!from) return `${isTemporal(field) ? "before" : "under"} ${to}`;
  if (!to) return `${from} and ${isTemporal(field) ? "later" : "up"}`;
  return `${from} to ${isTemporal(field) ? "before" : "under"} ${to}`;
}
