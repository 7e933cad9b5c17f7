// One item with all its values in full, in a dialog.
import { get } from "./api.js";
import { byId, el } from "./dom.js";
import { titleFirst } from "./fields.js";
import { quote } from "./filter.js";
import { formatScore } from "./format.js";
import { isNumeric, isScored } from "./traits.js";

const fieldsAtOnce = 100; // the API's limit
const dialog = byId("item");
let loading; // the AbortController of the item that is shown

dialog.addEventListener("click", ({ target }) => target === dialog && dialog.close()); // on the backdrop
addEventListener("popstate", () => dialog.close());

export async function showItem(collection, id) {
  loading?.abort();
  loading = new AbortController();
  const { signal } = loading;
  const show = (...content) => signal.aborted || byId("item-values").replaceChildren(...content);
  byId("item-id").textContent = id;
  show(el("p", { class: "note" }, "Loading…"));
  dialog.showModal();
  try {
    show(el("dl", {}, await describe(collection, id, signal)));
  } catch (error) {
    show(el("p", { role: "alert" }, error.message));
  }
}

async function describe(collection, id, signal) {
  const terms = [];
  const all = titleFirst(collection.fields);
  for (let first = 0; first < all.length; first += fieldsAtOnce) {
    const fields = all.slice(first, first + fieldsAtOnce);
    const request = { collection: collection.name, where: `@id:${quote(id)}`, show: fields.map(({ name }) => name), whole: 1 };
    const page = await get("query", request, signal);
    if (!page.total) throw new Error("The item has been deleted.");
    for (const field of fields) {
      const [values] = page.values[field.name];
      const text = (value) => (isScored(field) || isNumeric(field) ? formatScore(field, value) : value);
      if (values.length) terms.push(el("dt", { dir: "auto" }, field.name), ...values.map((value) => el("dd", { dir: "auto" }, text(value))));
    }
  }
  return terms;
}
