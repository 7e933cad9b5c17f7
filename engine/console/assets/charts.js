// The distribution of one field among the matches, or its cross-tab by another.
import { get } from "./api.js";
import { bucketLabel, edgesOf } from "./buckets.js";
import { crossTab } from "./crosstab.js";
import { byId, el, setOptions } from "./dom.js";
import { defaultFacets } from "./fields.js";
import { abbreviate, count, percent, plural } from "./format.js";
import { bars, report, section } from "./report.js";
import { change } from "./state.js";
import { isCountable, isScored, isTagged } from "./traits.js";

byId("field").addEventListener("change", ({ target }) => change({ field: target.value }));
byId("by").addEventListener("change", ({ target }) => change({ by: target.value }));
byId("largest").addEventListener("change", ({ target }) => change({ largest: target.checked ? "1" : "0" }));

export async function charts({ collection, state, scope, signal }) {
  const fields = collection.fields.filter(isCountable);
  const tagged = fields.filter(isTagged);
  const field = fields.find(({ name }) => name === state.get("field")) ?? defaultFacets(collection)[0];
  if (!field) return { content: el("p", { class: "empty" }, "This collection has no field to count.") };
  const by = isTagged(field) ? tagged.find(({ name }) => name === state.get("by")) : undefined;
  // A field with few values may be a scale, so by default it keeps its natural order.
  const largestFirst = state.has("largest") ? state.get("largest") === "1" : field.values > 20;

  const options = (fields) => fields.map(({ name }) => [name, abbreviate(name, 90)]);
  setOptions(byId("field"), options(fields), field.name);
  setOptions(byId("by"), [["", "nothing"], ...options(tagged)], by?.name ?? "");
  byId("by").disabled = isScored(field);
  byId("largest").disabled = isScored(field);
  byId("largest").checked = largestFirst;

  const answer = isScored(field)
    ? await histogram(field, scope, signal)
    : await get("tab", { ...scope, field: field.name, by: by?.name ?? "", limit: 60, byLimit: 40 }, signal);
  if (!answer.base) return { took: answer.took, content: el("p", { class: "empty" }, "None of the matches has a value to count.") };
  if (by) return { took: answer.took, content: crossTab(field, by, answer, largestFirst) };
  if (largestFirst && isTagged(field)) answer.counts.sort((a, b) => b.count - a.count);
  return { took: answer.took, content: distribution(field, answer) };
}

// histogram counts a number or a time in buckets. Its result has the form of an answer from the tab route.
async function histogram(field, scope, signal) {
  const { facets, took } = await get("facets", { ...scope, [`edge.${field.name}`]: edgesOf(field, 20) }, signal);
  const counts = facets[field.name].map((entry) => ({ ...entry, value: bucketLabel(field, entry.value) }));
  return { took, counts, base: counts.reduce((sum, entry) => sum + entry.count, 0) };
}

function distribution(field, { base, counts, omitted }) {
  const note = `Shares of the ${plural(base, "item")} with a value.` +
    (omitted ? ` These are the ${counts.length} commonest of ${count(counts.length + omitted)} values.` : "") +
    (isScored(field) ? " A range stops short of its end." : "");
  const rows = counts.map((entry) => ({ label: entry.value, size: entry.count, figure: count(entry.count), aside: percent(entry.count, base) }));
  return report(section(field.name, note, bars("distribution", rows)));
}
