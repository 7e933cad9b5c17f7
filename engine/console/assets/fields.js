// Chooses the fields that are shown until the user picks others.
import { isCountable, isRanked, isSearchable, isTagged } from "./traits.js";

// isIdentifier guesses from its name that a field holds ids or addresses, which make a poor column or facet.
export const isIdentifier = ({ name }) => /(^|[\W_])(id|url|sku|isbn\d*)$/i.test(name) || /[a-z](Id|ID|Url|URL)$/.test(name);

// topRated returns up to `limit` of the fields that are rated highest, in their original order.
function topRated(fields, limit, rate) {
  const kept = new Set(fields.toSorted((a, b) => rate(b) - rate(a)).slice(0, limit));
  return fields.filter((field) => kept.has(field));
}

// coverage rates how many items have a value, as 0, 1 or 2. It is coarse so that a few missing values
// do not outweigh the order in which the fields were defined.
const coverage = (field, collection) => Math.round((2 * field.items) / (collection.items || 1));

const isTitle = ({ name }) => /^(title|name|headline|subject)$/i.test(name);

const textBonus = (field) => (isSearchable(field) || isRanked(field) ? 1 : 0);

// titleFirst puts the title first and then the other texts, because they tend to say what an item is.
export function titleFirst(fields) {
  const precedence = (field) => textBonus(field) + 2 * isTitle(field);
  return fields.toSorted((a, b) => precedence(b) - precedence(a));
}

export function defaultColumns(collection) {
  const identifierPenalty = (field) => (isIdentifier(field) ? 1 : 0);
  const rate = (field) => coverage(field, collection) + textBonus(field) - identifierPenalty(field);
  return titleFirst(topRated(collection.fields, 12, rate));
}

// facetWeight prefers tags whose values many items share, and then fields that are counted in buckets.
function facetWeight(field) {
  if (isIdentifier(field)) return 0;
  if (!isTagged(field)) return 1;
  const constant = field.values < 2;
  const nearlyUnique = field.values > 0.8 * field.items;
  return constant || nearlyUnique ? 0 : 2;
}

export function defaultFacets(collection) {
  const rate = (field) => facetWeight(field) * coverage(field, collection);
  return topRated(collection.fields.filter(isCountable), 5, rate);
}
