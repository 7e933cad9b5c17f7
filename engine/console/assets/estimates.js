// Words for the weights, intervals and tests in an answer of the tab route.
import { count, percent } from "./format.js";

// shareOf returns an entry's part of its base, from 0 to 1. It is weighted if the answer is.
export const shareOf = (entry, base) => entry.share ?? entry.count / base;

export const intervalText = ({ low, high }) => (high === undefined ? "" : `${(100 * low).toFixed(1)}–${percent(high, 1)}`);

export const intervalNote = "Each share has its 95% confidence interval.";

export function sampleNote(weight, { weightedBase, effectiveBase, small }) {
  return [
    weight && `Weighted by ${weight.name}, to a base of ${count(weightedBase < 100 ? weightedBase : Math.round(weightedBase))}; the effective base is ${count(Math.round(effectiveBase))}.`,
    small && "The base is small, so the shares are rough.",
  ].filter(Boolean).join(" ");
}

// columnLetter names columns as a spreadsheet does: A to Z, and then AA.
export const columnLetter = (index) => (index < 26 ? "" : columnLetter(Math.floor(index / 26) - 1)) + String.fromCharCode(65 + (index % 26));

export function testNote({ test, bases }) {
  const p = test && (test.p < 0.001 ? "p < 0.001" : `p = ${test.p.toFixed(3)}`);
  return [
    "▲ marks a share that is significantly above that in the lettered columns, after Bonferroni's correction.",
    bases.some((column) => column.small) && "* marks a base that is too small to test.",
    test && `The columns ${test.significant ? "differ" : "do not differ"} significantly (Rao–Scott, ${p}).`,
  ].filter(Boolean).join(" ");
}
