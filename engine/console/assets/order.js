// The order of the items. A key is a field's name after "+" or "-".
import { byId, setOptions } from "./dom.js";
import { abbreviate } from "./format.js";
import { drawCentre, nearestOf, orderByDistance } from "./near.js";
import { change, current } from "./state.js";
import { isLocated, isNumeric, isScored, isSortable } from "./traits.js";

export function keysOf(state) {
  return state.getAll("order").map((key) => ({ name: key.replace(/^[+-]/, ""), descending: key.startsWith("-") }));
}

// orderOf returns the API's parameter. A search is best match first, until the user picks an order.
export function orderOf(state) {
  return state.has("search") && !state.has("order") ? ["@relevance"] : state.getAll("order");
}

// keyText writes "+" only before a name that itself starts with a sign.
function keyText({ name, descending }) {
  if (descending) return `-${name}`;
  return /^[+-]/.test(name) ? `+${name}` : name;
}

function setKeys(keys) {
  change({ order: keys.map(keyText) });
}

// orderBy reverses a field that is already in the order, and otherwise adds it. With `keepOthers` the
// other keys stay, and a new field breaks their ties. Without it the field becomes the only key, and is
// reversed only if it was the first.
export function orderBy(field, keepOthers) {
  const allKeys = keysOf(current());
  const keys = keepOthers ? allKeys : allKeys.slice(0, 1);
  const existing = keys.find(({ name }) => name === field.name);
  if (existing) {
    existing.descending = !existing.descending;
    setKeys(keys);
    return;
  }
  const added = { name: field.name, descending: isScored(field) || isNumeric(field) };
  setKeys(keepOthers ? [...keys, added] : [added]);
}

export function drawOrder(collection, state) {
  const fields = collection.fields.filter((field) => isSortable(field) || isLocated(field));
  const nearest = nearestOf(collection, state);
  const [first, ...later] = keysOf(state);
  const select = byId("order");
  const direction = byId("direction");
  const usual = state.has("search") ? "best match" : "id";
  const label = (field) => abbreviate(field.name) + (isLocated(field) ? ", nearest first" : "");
  setOptions(select, [["", usual], ...fields.map((field) => [field.name, label(field)])], nearest?.field.name ?? first?.name ?? "");
  select.onchange = () => {
    const field = fields[select.selectedIndex - 1];
    if (!field) setKeys([]);
    else if (isLocated(field)) orderByDistance(field, state);
    else orderBy(field, false);
  };
  drawCentre(nearest);
  direction.hidden = !first || Boolean(nearest);
  direction.textContent = first?.descending ? "↓ Descending" : "↑ Ascending";
  direction.onclick = () => orderBy(first, true);
  byId("later-keys").textContent = later.map((key) => `then ${abbreviate(key.name)} ${key.descending ? "↓" : "↑"}`).join(", ");
}
