// Writes filter text.
import { boundsOf } from "./buckets.js";
import { isReference, isScored, usualFacets } from "./fields.js";
import { choices } from "./state.js";

// quote can use JSON, all of whose escapes Go reads alike.
const quote = (text) => (/^[\w.-]+$/.test(text) && !/^(AND|OR|NOT)$/.test(text) ? text : JSON.stringify(text));

function within(field, bucket) {
  const [from, to] = boundsOf(bucket);
  return [from && `${quote(field)}>=${quote(from)}`, to && `${quote(field)}<${quote(to)}`].filter(Boolean).join(" ");
}

// wholeFilter returns the typed filter narrowed by the choices of the facets.
export function wholeFilter(state) {
  const typed = state.get("where") ?? "";
  const narrowings = [...new Set(choices(state).map(([field]) => field))].map((field) => {
    const values = state.getAll(`chosen.${field}`);
    if (state.has(`edge.${field}`)) return `(${values.map((bucket) => within(field, bucket)).join(" OR ")})`;
    return `${quote(field)}:${values.map(quote).join(",")}`;
  });
  return narrowings.length ? [`(${typed})`, ...narrowings].join(" ") : typed;
}

// exampleFilter returns a filter on a collection's own fields, or "" if their names are too long for one.
export function exampleFilter(collection) {
  const short = (field) => field.name.length < 30 && !isReference(field);
  const tag = usualFacets(collection).find((field) => short(field) && !isScored(field));
  const number = collection.fields.find((field) => short(field) && field.kind === "number" && field.spread?.[1].length < 7);
  const text = collection.fields.find((field) => short(field) && field.kind === "text");
  return [
    tag && `${quote(tag.name)}:*`, number && `${quote(number.name)}>=${number.spread[1]}`, text && `${quote(text.name)}~the`,
  ].filter(Boolean).join(" ");
}
