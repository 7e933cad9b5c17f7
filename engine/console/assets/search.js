// The search box, which answers as the user types. It is shown for a collection with a field of words.
import { byId, el } from "./dom.js";
import { addressWith, current, navigate } from "./state.js";
import { isRanked } from "./traits.js";

const box = byId("words");

// One search is one entry in the history, however many keys it takes.
box.addEventListener("input", () => {
  const replace = current().has("search") && box.value !== "";
  navigate(addressWith({ search: box.value }), { replace });
});

// showSearch must be called as soon as the address changes. Any later, it could undo a keystroke.
export function showSearch(state) {
  const text = state.get("search") ?? "";
  if (box.value !== text) box.value = text;
}

export function offerSearch(collection, state) {
  box.hidden = !collection.fields.some(isRanked) && !state.has("search");
}

// marked takes the pieces of an excerpt, of which every second is a match.
export const marked = (pieces) => pieces.map((piece, i) => (i % 2 ? el("mark", {}, piece) : piece));
