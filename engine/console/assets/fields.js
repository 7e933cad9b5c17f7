// Says what each kind of field is good for, and which fields to start with.

export const isScored = (field) => field.kind === "number" || field.kind === "time";
export const isTagged = (field) => ["tag", "tags", "flag", "dynamic"].includes(field.kind);
export const isOrderable = (field) => field.kind !== "tags" && field.kind !== "dynamic";
export const isCountable = (field) => isTagged(field) || field.spread !== undefined;

// isReference guesses from its name that a field points at things, and so makes a dull column or facet.
export const isReference = ({ name }) => /(^|[\W_])(id|url|sku|isbn\d*)$/i.test(name) || /[a-z](Id|ID|Url|URL)$/.test(name);

// best returns the fields that score highest, in their own order.
function best(fields, most, score) {
  const kept = new Set(fields.toSorted((a, b) => score(b) - score(a)).slice(0, most));
  return fields.filter((field) => kept.has(field));
}

// coverage is coarse, so that a few missing values do not outweigh the order of the definition.
const coverage = (field, collection) => Math.round((2 * field.items) / (collection.items || 1));

// usualColumns starts with the texts, which tend to say what an item is.
export function usualColumns(collection) {
  const isText = (field) => Number(field.kind === "text");
  return best(collection.fields, 12, (field) => coverage(field, collection) + isText(field) - isReference(field))
    .sort((a, b) => isText(b) - isText(a));
}

// usualFacets prefers tags whose values many items share.
export function usualFacets(collection) {
  const shared = (field) => (!isTagged(field) ? 1 : field.values < 2 || field.values > 0.8 * field.items ? 0 : 2);
  return best(collection.fields.filter(isCountable), 5, (field) => (isReference(field) ? 0 : shared(field) * coverage(field, collection)));
}
