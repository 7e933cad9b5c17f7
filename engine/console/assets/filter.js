// Writes filter text.
import { boundsOf } from "./buckets.js";
import { defaultFacets, isIdentifier } from "./fields.js";
import { choices } from "./state.js";
import { isNumeric, isScored, isSearchable } from "./traits.js";

// quote writes a name or a value as filter text. It can use JSON, because Go reads all of JSON's escapes the same way.
export function quote(text) {
  const plain = /^[\w.-]+$/.test(text);
  const keyword = /^(AND|OR|NOT)$/.test(text);
  return plain && !keyword ? text : JSON.stringify(text);
}

function bucketFilter(field, bucket) {
  const [from, to] = boundsOf(bucket);
  return [from && `${quote(field)}>=${quote(from)}`, to && `${quote(field)}<${quote(to)}`].filter(Boolean).join(" ");
}

// wholeFilter returns the typed filter narrowed by the choices of the facets.
export function wholeFilter(state) {
  const typed = state.get("where") ?? "";
  const fields = new Set(choices(state).map(([field]) => field));
  const conditions = [...fields].map((field) => {
    const values = state.getAll(`chosen.${field}`);
    if (state.has(`edge.${field}`)) return `(${values.map((bucket) => bucketFilter(field, bucket)).join(" OR ")})`;
    return `${quote(field)}:${values.map(quote).join(",")}`;
  });
  return conditions.length ? [`(${typed})`, ...conditions].join(" ") : typed;
}

// exampleFilter returns a filter on a collection's own fields, or "" if their names are too long for one.
export function exampleFilter(collection) {
  const suitable = (field) => field.name.length < 30 && !isIdentifier(field);
  const tag = defaultFacets(collection).find((field) => suitable(field) && !isScored(field));
  const number = collection.fields.find((field) => suitable(field) && isNumeric(field) && field.spread?.[1].length < 7);
  const text = collection.fields.find((field) => suitable(field) && isSearchable(field));
  return [
    tag && `${quote(tag.name)}:*`, number && `${quote(number.name)}>=${number.spread[1]}`, text && `${quote(text.name)}~the`,
  ].filter(Boolean).join(" ");
}
