// The sidebar. One request counts all its open panels.
import { get } from "./api.js";
import { byId, el, redraw } from "./dom.js";
import { isCountable, usualFacets } from "./fields.js";
import { counted } from "./format.js";
import { Panel } from "./panel.js";
import { choices, current } from "./state.js";
import { showError } from "./status.js";

const finder = byId("facet-finder");
let collection, panels = [], requests = 0;

finder.addEventListener("input", () => {
  for (const { element, field } of panels) element.hidden = !field.name.toLowerCase().includes(finder.value.toLowerCase());
});

byId("toggle-facets").addEventListener("click", ({ currentTarget: button }) => {
  button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");
});

export function setUpFacets(next, state) {
  collection = next;
  const usual = usualFacets(collection);
  panels = collection.fields.filter(isCountable).map((field) =>
    new Panel(field, usual.includes(field) || state.has(`chosen.${field.name}`), () => countFacets(current()).catch(showError)));
  panels.sort((a, b) => b.element.open - a.element.open);
  finder.value = "";
  finder.hidden = panels.length < 10;
  redraw(byId("panels"), panels.map((panel) => panel.element),
    collection.omitted > 0 && el("p", { class: "note" }, `${counted(collection.omitted, "more field")} can be used in the filter.`));
}

// countFacets redraws the open panels, and returns the number of matches.
export async function countFacets(state) {
  const request = ++requests;
  const parameters = { collection: collection.name, where: state.get("where") ?? "" };
  for (const [field] of choices(state)) {
    for (const name of [`chosen.${field}`, `edge.${field}`]) parameters[name] = state.getAll(name);
  }
  Object.assign(parameters, ...panels.map((panel) => panel.parameters(state)));
  const open = panels.filter((panel) => panel.counted);
  parameters.facet = open.map((panel) => panel.field.name);
  // The second bound keeps within the API's limit on all values together.
  parameters.facetLimit = Math.min(1 + Math.max(0, ...open.map((panel) => panel.limit)), Math.floor(9000 / open.length));

  const answer = await get("facets", parameters);
  if (request === requests) for (const panel of open) panel.draw(answer.facets[panel.field.name], state);
  return answer.total;
}
