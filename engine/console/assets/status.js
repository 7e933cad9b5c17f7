// The lines that say how the last request went.
import { byId } from "./dom.js";
import { count, duration, plural } from "./format.js";

export function showTotal(total, collection, took) {
  byId("total").textContent = count(total);
  const noun = total === 1 ? "item" : "items";
  byId("of").textContent = total < collection.items ? `of ${plural(collection.items, "item")}` : noun;
  byId("took").textContent = took ? duration(took) : "";
}

export function clearTotal() {
  for (const id of ["total", "of", "took"]) byId(id).textContent = "";
}

export function showError(error) {
  if (error?.name !== "AbortError") byId("error").textContent = error?.message ?? "";
}
