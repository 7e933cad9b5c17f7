// The distribution of one field among the matches, or its cross-tab by another.
import { get } from "./api.js";
import { bucketLabel, edgesOf } from "./buckets.js";
import { crossTab } from "./crosstab.js";
import { byId, el, setOptions } from "./dom.js";
import { isCountable, isScored, isTagged, usualFacets } from "./fields.js";
import { brief, count, counted, percent } from "./format.js";
import { bars, section, sheet } from "./sheet.js";
import { change } from "./state.js";

byId("field").addEventListener("change", ({ target }) => change({ field: target.value }));
byId("by").addEventListener("change", ({ target }) => change({ by: target.value }));
byId("largest").addEventListener("change", ({ target }) => change({ largest: target.checked ? "1" : "0" }));

export async function charts({ collection, state, question, signal }) {
  const fields = collection.fields.filter(isCountable), tagged = fields.filter(isTagged);
  const field = fields.find(({ name }) => name === state.get("field")) ?? usualFacets(collection)[0];
  if (!field) return { content: el("p", { class: "empty" }, "This collection has no field to count.") };
  const by = isTagged(field) ? tagged.find(({ name }) => name === state.get("by")) : undefined;
  const largestFirst = state.has("largest") ? state.get("largest") === "1" : field.values > 20; // a few may be a scale

  const options = (fields) => fields.map(({ name }) => [name, brief(name, 90)]);
  setOptions(byId("field"), options(fields), field.name);
  setOptions(byId("by"), [["", "nothing"], ...options(tagged)], by?.name ?? "");
  byId("by").disabled = byId("largest").disabled = isScored(field);
  byId("largest").checked = largestFirst;

  const answer = isScored(field)
    ? await histogram(field, question, signal)
    : await get("tab", { ...question, field: field.name, by: by?.name ?? "", limit: 60, byLimit: 40 }, signal);
  if (!answer.base) return { took: answer.took, content: el("p", { class: "empty" }, "None of the matches has a value to count.") };
  if (by) return { took: answer.took, content: crossTab(field, by, answer, largestFirst) };
  if (largestFirst && isTagged(field)) answer.counts.sort((a, b) => b.count - a.count);
  return { took: answer.took, content: distribution(field, answer) };
}

// histogram answers for a number or a time in the form of a tab.
async function histogram(field, question, signal) {
  const { facets, took } = await get("facets", { ...question, [`edge.${field.name}`]: edgesOf(field, 20) }, signal);
  const counts = facets[field.name].map((line) => ({ ...line, value: bucketLabel(field, line.value) }));
  return { took, counts, base: counts.reduce((sum, line) => sum + line.count, 0) };
}

function distribution(field, { base, counts, omitted }) {
  const note = `Shares of the ${counted(base, "item")} with a value.` +
    (omitted ? ` These are the ${counts.length} commonest of ${count(counts.length + omitted)} values.` : "") +
    (isScored(field) ? " A range stops short of its end." : "");
  return sheet(section(field.name, note,
    bars("distribution", counts.map((line) => ({ label: line.value, size: line.count, figure: count(line.count), aside: percent(line.count, base) })))));
}
