// Which fields the table of items shows.
import { byId, el, redraw } from "./dom.js";
import { defaultColumns } from "./fields.js";
import { keysOf } from "./order.js";
import { change } from "./state.js";

function picked(collection, state) {
  if (!state.has("show")) return defaultColumns(collection);
  return state.getAll("show").flatMap((name) => collection.fields.filter((field) => field.name === name));
}

// columnsOf returns the picked fields and those of the order. Without the latter, the rows would look unordered.
export function columnsOf(collection, state) {
  const known = [...collection.fields, ...collection.unbuilt].map((field) => field.name);
  const unknown = state.getAll("show").find((name) => name !== "" && !known.includes(name));
  if (unknown) throw new Error(`The collection has no field “${unknown}”.`);
  const ordered = collection.fields.filter((field) => keysOf(state).some((key) => key.name === field.name));
  return [...new Set([...picked(collection, state), ...ordered])];
}

export function drawColumnPicker(collection, state) {
  const names = picked(collection, state).map((field) => field.name);
  const toggle = (name) => {
    const show = names.includes(name) ? names.filter((other) => other !== name) : [...names, name];
    change({ show: show.length ? show : [""] }); // with no parameter at all, the default columns would return
  };
  redraw(byId("column-list"), collection.fields.map(({ name, kind }) =>
    el("label", { class: "check" },
      el("input", { type: "checkbox", checked: names.includes(name), "data-key": name, onchange: () => toggle(name) }),
      el("span", {}, name), el("span", { class: "note" }, kind))));
}
