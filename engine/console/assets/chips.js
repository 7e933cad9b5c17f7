// The chosen values above the results, each shown as a button that undoes its choice.
import { bucketLabel } from "./buckets.js";
import { byId, el, redraw } from "./dom.js";
import { abbreviate } from "./format.js";
import { change, choices, toggleChoice } from "./state.js";

export function drawChips(collection, state) {
  const chosen = choices(state);
  const chips = chosen.map(([name, value]) => {
    const field = collection.fields.find((field) => field.name === name);
    const label = field && state.has(`edge.${name}`) ? bucketLabel(field, value) : value;
    return el("button", { class: "chip", "data-key": "chip", "aria-label": `Remove ${name}: ${label}`, onclick: () => toggleChoice(name, value) },
      el("bdi", {}, abbreviate(name, 56)), name.endsWith("?") ? " " : ": ", el("b", { dir: "auto" }, abbreviate(label)));
  });
  const clear = () => change(Object.fromEntries(chosen.flatMap(([name]) => [[`chosen.${name}`, ""], [`edge.${name}`, ""]])));
  redraw(byId("chips"), chips, chips.length > 1 && el("button", { class: "quiet", onclick: clear }, "Clear all"));
}
