// The sidebar. One request counts all its open panels.
import { get } from "./api.js";
import { byId, el, redraw } from "./dom.js";
import { defaultFacets } from "./fields.js";
import { plural } from "./format.js";
import { Panel } from "./panel.js";
import { choices, current } from "./state.js";
import { showError } from "./status.js";
import { isCountable } from "./traits.js";

const finder = byId("facet-finder");
let collection;
let panels = [];
let latestRequest = 0; // numbers the requests, so that a late answer to an earlier one is not drawn

finder.addEventListener("input", () => {
  for (const { element, field } of panels) element.hidden = !field.name.toLowerCase().includes(finder.value.toLowerCase());
});

byId("toggle-facets").addEventListener("click", ({ currentTarget: button }) => {
  button.setAttribute("aria-expanded", button.getAttribute("aria-expanded") !== "true");
  byId("facets").focus({ preventScroll: true }); // They open below the button, but come after the results.
});

export function setUpFacets(next, state) {
  collection = next;
  const defaults = defaultFacets(collection);
  const startsOpen = (field) => defaults.includes(field) || state.has(`chosen.${field.name}`);
  const refresh = () => countFacets(current()).then(() => showError("facets"), (error) => showError("facets", error));
  panels = collection.fields.filter(isCountable).map((field) => new Panel(field, startsOpen(field), refresh));
  panels.sort((a, b) => b.element.open - a.element.open);
  finder.value = "";
  finder.hidden = panels.length < 10;
  redraw(byId("panels"), panels.map((panel) => panel.element),
    collection.omitted > 0 && el("p", { class: "note" }, `${plural(collection.omitted, "more field")} can be used in the filter.`));
}

// updateFacets gives the panels a newer description of the same fields.
export function updateFacets(next) {
  const fields = new Map(next.fields.map((field) => [field.name, field]));
  for (const panel of panels) panel.describe(fields.get(panel.field.name));
}

// showChoices ticks the boxes as the address has them, even if no counts can be had.
export function showChoices(state) {
  for (const panel of panels) panel.tick(state.getAll(`chosen.${panel.field.name}`));
}

// countFacets redraws the open panels, and returns the number of matches.
export async function countFacets(state) {
  latestRequest++;
  const request = latestRequest;
  const parameters = { collection: collection.name, where: state.get("where") ?? "", search: state.get("search") ?? "" };
  for (const [field] of choices(state)) {
    for (const name of [`chosen.${field}`, `edge.${field}`]) parameters[name] = state.getAll(name);
  }
  for (const panel of panels) Object.assign(parameters, panel.prepareRequest(state));
  const requested = panels.filter((panel) => panel.requested);
  parameters.facet = requested.map((panel) => panel.field.name);
  // One value more than a panel shows tells it that there are others.
  const wanted = 1 + Math.max(0, ...requested.map((panel) => panel.limit));
  // The API limits the values of all the facets together.
  const allowed = Math.floor(9000 / requested.length);
  parameters.facetLimit = Math.min(wanted, allowed);

  const answer = await get("facets", parameters);
  if (request === latestRequest) {
    for (const panel of requested) panel.draw(answer.facets[panel.field.name], state);
  }
  return answer.total;
}
