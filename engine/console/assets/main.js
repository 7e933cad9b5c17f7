// Draws the page from its address, whenever that changes.
import { get } from "./api.js";
import { charts } from "./charts.js";
import { drawChips } from "./chips.js";
import { drawColumnPicker } from "./columns.js";
import { byId, redraw, setOptions } from "./dom.js";
import { countFacets, setUpFacets, showChoices, updateFacets } from "./facets.js";
import { exampleFilter, wholeFilter } from "./filter.js";
import { items } from "./items.js";
import { followWrites, noteVersions } from "./live.js";
import { memory } from "./memory.js";
import { drawOrder } from "./order.js";
import { plan } from "./plan.js";
import { offerSearch, showSearch } from "./search.js";
import { addressWith, change, current, navigate, onChange } from "./state.js";
import { clearErrors, clearTotal, showError, showTotal } from "./status.js";

// A view returns its `content`, and perhaps the time that the engine `took`. Its argument `scope` has the
// API parameters that select the collection and the matches.
const views = new Map(Object.entries({ items, charts, plan, memory }));

const where = byId("where");
const result = byId("result");
let drawing; // the AbortController of the latest draw
let sidebarKey; // identifies the collection and fields that the sidebar was built for

// A quiet draw is one that the user did not ask for, so it shows no sign of loading.
async function draw({ quiet = false } = {}) {
  drawing?.abort();
  drawing = new AbortController();
  const { signal } = drawing;
  const state = current();
  const view = views.has(state.get("view")) ? state.get("view") : "items";
  document.body.setAttribute("aria-busy", !quiet);
  if (!quiet) drawFrame(state, view);
  let failure;
  try {
    await noteVersions(signal);
    const collection = await chooseCollection(state, signal);
    await drawCollection(collection, state, views.get(view), signal);
  } catch (error) {
    failure = error;
  }
  if (signal.aborted) return;
  if (failure) {
    clearTotal();
    redraw(result);
  }
  clearErrors();
  showError("page", failure);
  document.body.classList.toggle("failed", Boolean(failure));
  document.body.setAttribute("aria-busy", false);
}

function drawFrame(state, view) {
  // Text that was typed and not submitted is dropped, or it would look as if it applied.
  where.value = state.get("where") ?? "";
  showChoices(state);
  showSearch(state);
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
  return { ...collection, fields: collection.fields.filter((field) => field.built), unbuilt: collection.fields.filter((field) => !field.built) };
}

async function drawCollection(collection, state, view, signal) {
  // The sidebar remembers what is open, so it is kept while the fields stay the same.
  const key = JSON.stringify([collection.name, collection.fields.map((field) => [field.name, field.kind, field.items > 0])]);
  if (key !== sidebarKey) setUpFacets(collection, state);
  sidebarKey = key;
  updateFacets(collection);
  const example = exampleFilter(collection);
  where.placeholder = example ? `Filter, such as ${example}` : "Filter";
  document.title = `${collection.name} · Shortlist`;
  offerSearch(collection, state);
  drawChips(collection, state);
  drawOrder(collection, state);
  drawColumnPicker(collection, state);

  const scope = { collection: collection.name, where: wholeFilter(state), search: state.get("search") ?? "" };
  const [total, drawn] = await Promise.allSettled([countFacets(state), view({ collection, state, scope, signal })]);
  signal.throwIfAborted();
  // Only the request for facets sends the filter as it was typed, so its error names the right column.
  where.setAttribute("aria-invalid", total.status === "rejected" && state.has("where"));
  const failure = total.reason ?? drawn.reason;
  if (failure) throw failure;
  showTotal(total.value, collection, drawn.value.took);
  redraw(result, drawn.value.content);
  result.scrollTop = 0;
}

byId("search").addEventListener("submit", (event) => {
  event.preventDefault();
  change({ where: where.value.trim() });
});

byId("retry").addEventListener("click", () => {
  result.focus(); // The button is about to be hidden.
  draw();
});

byId("collection").addEventListener("change", ({ target }) => {
  navigate(`?${new URLSearchParams({ collection: target.value, view: current().get("view") ?? "items" })}`);
});

byId("views").addEventListener("click", (event) => {
  const opensElsewhere = event.ctrlKey || event.metaKey || event.shiftKey;
  if (!event.target.dataset.view || opensElsewhere) return;
  event.preventDefault();
  change({ view: event.target.dataset.view });
});

for (const link of document.querySelectorAll(".skip")) {
  link.addEventListener("click", (event) => {
    event.preventDefault(); // following the link would add an entry to the history
    document.querySelector(link.hash).focus();
  });
}

addEventListener("keydown", (event) => {
  const isShortcut = event.key === "/" && !event.ctrlKey && !event.metaKey;
  if (!isShortcut || event.target.matches("input:not([type=checkbox])")) return;
  event.preventDefault();
  where.focus();
});

onChange(() => draw());
followWrites(() => draw({ quiet: true }));
draw();
