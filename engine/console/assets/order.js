// The order of the items. A key is a field's name after "+" or "-".
import { byId, setOptions } from "./dom.js";
import { isOrderable, isScored } from "./fields.js";
import { brief } from "./format.js";
import { change, current } from "./state.js";

export function keysOf(state) {
  return state.getAll("order").map((key) => ({ name: key.replace(/^[+-]/, ""), descending: key.startsWith("-") }));
}

function setKeys(keys) {
  change({ order: keys.map(({ name, descending }) => (descending ? "-" : /^[+-]/.test(name) ? "+" : "") + name) });
}

// orderBy turns a field round if it is in the order. Otherwise the field replaces the order or, with
// `keep`, breaks its ties.
export function orderBy(field, keep) {
  const keys = keysOf(current()).slice(0, keep ? undefined : 1);
  const key = keys.find(({ name }) => name === field.name);
  if (key) key.descending = !key.descending;
  setKeys(key ? keys : [...(keep ? keys : []), { name: field.name, descending: isScored(field) }]);
}

export function drawOrder(collection, state) {
  const fields = collection.fields.filter(isOrderable);
  const [first, ...later] = keysOf(state);
  const select = byId("order"), direction = byId("direction");
  setOptions(select, [["", "id"], ...fields.map(({ name }) => [name, brief(name)])], first?.name ?? "");
  select.onchange = () => (select.value ? orderBy(fields[select.selectedIndex - 1], false) : setKeys([]));
  direction.hidden = !first;
  direction.textContent = first?.descending ? "↓ Descending" : "↑ Ascending";
  direction.onclick = () => orderBy(first, true);
  byId("later-keys").textContent = later.map((key) => `then ${brief(key.name)} ${key.descending ? "↓" : "↑"}`).join(", ");
}
