// Draws the page from its address, whenever that changes.
import { get } from "./api.js";
import { charts } from "./charts.js";
import { drawChips } from "./chips.js";
import { drawColumnPicker } from "./columns.js";
import { byId, redraw, setOptions } from "./dom.js";
import { countFacets, setUpFacets } from "./facets.js";
import { exampleFilter, wholeFilter } from "./filter.js";
import { items } from "./items.js";
import { memory } from "./memory.js";
import { drawOrder } from "./order.js";
import { plan } from "./plan.js";
import { addressWith, change, current, go, onChange } from "./state.js";
import { clearTotal, showError, showTotal } from "./status.js";

// A view returns its content, and perhaps the time that the engine took.
const views = new Map(Object.entries({ items, charts, plan, memory }));

const where = byId("where"), result = byId("result");
let drawing, layout, appliedFilter;

async function draw() {
  drawing?.abort();
  const { signal } = (drawing = new AbortController());
  const state = current(), view = views.has(state.get("view")) ? state.get("view") : "items";
  document.body.setAttribute("aria-busy", true);
  drawFrame(state, view);
  let failure;
  try {
    await drawCollection(await chooseCollection(state, signal), state, views.get(view), signal);
  } catch (error) {
    failure = error;
  }
  if (signal.aborted) return;
  if (failure) {
    clearTotal();
    redraw(result);
  }
  showError(failure);
  document.body.classList.toggle("failed", Boolean(failure));
  document.body.setAttribute("aria-busy", false);
}

function drawFrame(state, view) {
  const filter = state.get("where") ?? "";
  if (filter !== appliedFilter) where.value = appliedFilter = filter; // otherwise keep what is being typed
  for (const link of byId("views").children) {
    link.href = addressWith({ view: link.dataset.view });
    link.setAttribute("aria-current", link.dataset.view === view && "page");
  }
  for (const control of document.querySelectorAll("[data-for]")) control.hidden = !control.dataset.for.split(" ").includes(view);
}

async function chooseCollection(state, signal) {
  const { collections } = await get("collections", {}, signal);
  if (!collections.length) throw new Error("The database has no collections.");
  const name = state.get("collection") ?? collections[0].name;
  setOptions(byId("collection"), collections.map(({ name }) => [name, name]), name);
  const collection = collections.find((other) => other.name === name);
  if (!collection) throw new Error(`The database has no collection named ${name}.`);
  if (collection.error) throw new Error(collection.error);
  return { ...collection, fields: collection.fields.filter((field) => field.built) };
}

async function drawCollection(collection, state, view, signal) {
  // The sidebar remembers what is open, so it is kept while the fields stay the same.
  const fields = JSON.stringify([collection.name, collection.fields.map((field) => [field.name, field.kind, field.items > 0])]);
  if (fields !== layout) setUpFacets(collection, state);
  layout = fields;
  const example = exampleFilter(collection);
  where.placeholder = example ? `Filter, such as ${example}` : "Filter";
  document.title = `${collection.name} · Shortlist`;
  drawChips(collection, state);
  drawOrder(collection, state);
  drawColumnPicker(collection, state);

  const question = { collection: collection.name, where: wholeFilter(state) };
  const [counted, drawn] = await Promise.allSettled([countFacets(state), view({ collection, state, question, signal })]);
  signal.throwIfAborted();
  // The facets get the filter as it was typed, so theirs is the error with the right column.
  where.setAttribute("aria-invalid", counted.status === "rejected" && state.has("where"));
  if (counted.reason ?? drawn.reason) throw counted.reason ?? drawn.reason;
  showTotal(counted.value, collection, drawn.value.took);
  redraw(result, drawn.value.content);
  result.scrollTop = 0;
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  change({ where: where.value.trim() });
});

byId("collection").addEventListener("change", ({ target }) => {
  go(`?${new URLSearchParams({ collection: target.value, view: current().get("view") ?? "items" })}`);
});

byId("views").addEventListener("click", (event) => {
  if (!event.target.dataset.view || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  change({ view: event.target.dataset.view });
});

document.querySelector(".skip").addEventListener("click", (event) => {
  event.preventDefault(); // a fragment would be a step in the history
  result.focus();
});

addEventListener("keydown", (event) => {
  if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input:not([type=checkbox])")) return;
  event.preventDefault();
  where.focus();
});

onChange(draw);
draw();
