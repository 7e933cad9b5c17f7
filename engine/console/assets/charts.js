// The distribution of one field among the matches, or its cross-tab by another.
import { get } from "./api.js";
import { bucketLabel, edgesOf } from "./buckets.js";
import { crossTab } from "./crosstab.js";
import { byId, el, setOptions } from "./dom.js";
import { intervalNote, intervalText, sampleNote, shareOf } from "./estimates.js";
import { defaultFacets } from "./fields.js";
import { abbreviate, count, percent, plural } from "./format.js";
import { nothingFound } from "./hints.js";
import { bars, report, section } from "./report.js";
import { change } from "./state.js";
import { isCountable, isNumeric, isScored, isTagged } from "./traits.js";

for (const name of ["field", "by", "weight"]) byId(name).addEventListener("change", ({ target }) => change({ [name]: target.value }));
for (const name of ["largest", "intervals"]) byId(name).addEventListener("change", ({ target }) => change({ [name]: target.checked ? "1" : "0" }));

export async function charts({ collection, state, scope, signal }) {
  const chart = chooseChart(collection, state);
  if (!chart.field) return { content: el("p", { class: "empty" }, "This collection has no field to count.") };
  const answer = await countChart(chart, scope, signal);
  if (!answer.base) return { took: answer.took, content: await nothingFound("None of the matches has a value to count.", scope, signal) };
  return { took: answer.took, content: chart.by ? crossTab(chart, answer) : distribution(chart, answer) };
}

// chooseChart reads from the address what to chart, and shows that in the toolbar.
function chooseChart(collection, state) {
  const countable = collection.fields.filter(isCountable);
  const numbers = collection.fields.filter((field) => isScored(field) && isNumeric(field));
  const named = (parameter, fields) => fields.find(({ name }) => name === state.get(parameter));
  const ticked = (parameter, usually) => (state.has(parameter) ? state.get(parameter) === "1" : usually);

  const field = named("field", countable) ?? defaultFacets(collection)[0];
  const by = named("by", countable);
  const weight = named("weight", numbers);
  // A field with few values may be a scale, so by default it keeps its natural order.
  const largestFirst = Boolean(field) && isTagged(field) && ticked("largest", field.values > 20);
  const intervals = ticked("intervals", Boolean(weight));

  const options = (fields) => fields.map(({ name }) => [name, abbreviate(name, 90)]);
  setOptions(byId("field"), options(countable), state.get("field") ?? field?.name);
  setOptions(byId("by"), [["", "nothing"], ...options(countable)], state.get("by") ?? "");
  setOptions(byId("weight"), [["", "none"], ...options(numbers)], state.get("weight") ?? "");
  byId("largest").disabled = !field || isScored(field);
  byId("largest").checked = largestFirst;
  byId("intervals").checked = intervals;
  requireField(collection, state.get("field"), countable, "counted");
  requireField(collection, state.get("by"), countable, "counted");
  requireField(collection, state.get("weight"), numbers, "a weight");
  return { field, by, weight, largestFirst, intervals };
}

// requireField refuses an address that names a field which cannot serve a purpose.
function requireField(collection, name, suitable, purpose) {
  const among = (fields) => fields.some((field) => field.name === name);
  if (!name || among(suitable)) return;
  if (among(collection.unbuilt)) throw new Error(`The field “${name}” needs a rebuild.`);
  if (among(collection.fields)) throw new Error(`The field “${name}” cannot be ${purpose}.`);
  throw new Error(`The collection ${collection.omitted ? "lists" : "has"} no field “${name}”.`);
}

// countChart returns the answer of the tab route, with a number or a time in buckets that have their labels.
async function countChart({ field, by, weight, intervals }, scope, signal) {
  const request = {
    ...scope, field: field.name, by: by?.name ?? "", limit: 60, byLimit: 40,
    weight: weight?.name ?? "", confidence: intervals ? 95 : "",
  };
  for (const side of [field, by].filter((side) => side && isScored(side))) request[`edge.${side.name}`] = edgesOf(side, by ? 7 : 20);
  const answer = await get("tab", request, signal);
  if (isScored(field) && !by) answer.counts = withEmptyBuckets(answer.counts, request[`edge.${field.name}`]);

  const label = (side, value) => (isScored(side) ? bucketLabel(side, value) : value);
  for (const entry of answer.counts) {
    entry.value = label(field, entry.value);
    if (!by) continue;
    entry.by = label(by, entry.by);
    entry.above = entry.above?.map((value) => label(by, value));
  }
  for (const column of answer.bases ?? []) column.value = label(by, column.value);
  return answer;
}

// A histogram needs its gaps, which the tab route leaves out.
function withEmptyBuckets(counts, edges) {
  const names = [...edges, ""].map((end, i) => `${edges[i - 1] ?? ""}..${end}`);
  return names.map((value) => counts.find((entry) => entry.value === value) ?? { value, count: 0 });
}

const tickBoxNote = "The field has only one value, so its share is always 100%. If it is one tick box of a question, " +
  "merge the boxes into one field, as shortlist build does with --measures --rename '#N-M=NAME'.";

function distribution({ field, weight, largestFirst, intervals }, answer) {
  const { base, counts, omitted } = answer;
  if (largestFirst) counts.sort((a, b) => shareOf(b, base) - shareOf(a, base));
  const note = [
    `Shares of the ${plural(base, "item")} with a value.`,
    sampleNote(weight, answer),
    intervals && intervalNote,
    omitted && `These are the ${counts.length} commonest of ${count(counts.length + omitted)} values.`,
    isTagged(field) && field.values === 1 && tickBoxNote,
  ].filter(Boolean).join(" ");
  const rows = counts.map((entry) => ({
    label: entry.value, size: shareOf(entry, base), figure: count(entry.count), aside: percent(shareOf(entry, base), 1),
    ...(intervals && { interval: { low: entry.low ?? 0, high: entry.high ?? 0, text: intervalText(entry) } }),
  }));
  return report(section(field.name, note, bars("distribution", rows)));
}
