// Says what a field can do. The other scripts ask these questions, and never test which kind a field is.
// The server generates kinds.js from the engine's table of kinds; see kinds.go.
import { traitsByKind } from "./kinds.js";

const traitsOf = (field) => traitsByKind[field.kind] ?? {};

export const isSortable = (field) => Boolean(traitsOf(field).Sortable);
export const isTagged = (field) => Boolean(traitsOf(field).Tagged);
export const isScored = (field) => Boolean(traitsOf(field).Scored);
export const isSearchable = (field) => Boolean(traitsOf(field).Searchable);
export const isRanked = (field) => Boolean(traitsOf(field).Ranked);
export const isLocated = (field) => Boolean(traitsOf(field).Located);
export const isPrefix = (field) => Boolean(traitsOf(field).Prefix);
export const isTemporal = (field) => Boolean(traitsOf(field).Temporal);
export const isBoolean = (field) => Boolean(traitsOf(field).Boolean);

// A decay can only order items, so it is not scored. Its values are numbers all the same.
export const isNumeric = (field) => (isScored(field) || Boolean(traitsOf(field).Derived)) && !isTemporal(field);

// A field can be counted by its tags, or in buckets if the server has sent percentiles to choose them by.
export const isCountable = (field) => isTagged(field) || field.spread !== undefined;
