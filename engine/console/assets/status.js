// The lines that say how the last request went.
import { byId } from "./dom.js";
import { count, counted, duration } from "./format.js";

export function showTotal(total, collection, took) {
  byId("total").textContent = count(total);
  byId("of").textContent = total < collection.items ? `of ${counted(collection.items, "item")}` : total === 1 ? "item" : "items";
  byId("took").textContent = took ? duration(took) : "";
}

export function clearTotal() {
  for (const id of ["total", "of", "took"]) byId(id).textContent = "";
}

export function showError(error) {
  if (error?.name !== "AbortError") byId("error").textContent = error?.message ?? "";
}
