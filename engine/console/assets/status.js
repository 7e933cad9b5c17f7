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

const errors = new Map(); // by the part of the page that met them

// showError shows a part's error, or with none takes it away.
export function showError(part, error) {
  if (error?.name === "AbortError") return;
  if (error) errors.set(part, error.message);
  else errors.delete(part);
  byId("error").textContent = [...new Set(errors.values())].join(" ");
  byId("retry").hidden = !errors.size;
}

export function clearErrors() {
  errors.clear();
  byId("error").textContent = "";
  byId("retry").hidden = true;
}
