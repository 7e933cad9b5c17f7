// The table of matches, which fetches its next page as its end comes near.
import { get } from "./api.js";
import { columnsOf } from "./columns.js";
import { byId, el } from "./dom.js";
import { isOrderable, isScored, isTagged } from "./fields.js";
import { brief, counted, score } from "./format.js";
import { keysOf, orderBy } from "./order.js";
import { toggleChoice } from "./state.js";
import { showError } from "./status.js";

const pageSize = 50, mostTags = 12;

export async function items({ collection, state, question, signal }) {
  const columns = columnsOf(collection, state), keys = keysOf(state);
  const leading = columns.findIndex((field) => field.name === keys[0]?.name);
  const request = { ...question, order: state.getAll("order"), show: columns.map((field) => field.name), limit: pageSize };
  let page = await get("query", request, signal);
  if (!page.total) return { took: page.took, content: el("p", { class: "empty" }, "No items match.") };

  const body = el("tbody", {}), more = el("button", { id: "more", class: "quiet", onclick: fetchMore });
  const seen = new Set(); // a write can move an item past the cursor, so that it comes again
  const watcher = new IntersectionObserver((entries) => entries.at(-1).isIntersecting && fetchMore(), { root: byId("result"), rootMargin: "400px" });
  signal.addEventListener("abort", () => watcher.disconnect());
  let fetching = false;

  function row(id, cells) {
    cells[leading]?.classList.add("leading");
    return el("tr", {}, id, cells);
  }

  function append() {
    for (const [i, id] of page.ids.entries()) {
      if (seen.has(id)) continue;
      seen.add(id);
      body.append(row(el("td", { title: id }, id), columns.map((field) => cell(field, page.values[field.name][i], state))));
    }
    more.textContent = page.next ? "Show more" : `End of ${counted(seen.size, "item")}`;
    more.disabled = !page.next;
    watcher.disconnect(); // watching afresh reports an end that is still in sight
    if (page.next) watcher.observe(more);
  }

  async function fetchMore() {
    if (fetching || !page.next) return;
    fetching = true;
    try {
      page = await get("query", { ...request, after: page.next }, signal);
      showError(undefined);
      append();
    } catch (error) {
      showError(error);
    }
    fetching = false;
  }

  append();
  const head = el("thead", {}, row(el("th", { scope: "col" }, "id"), columns.map((field) => heading(field, keys))));
  return { took: page.took, content: [el("table", { id: "items" }, head, body), more] };
}

function heading(field, keys) {
  const key = keys.find(({ name }) => name === field.name);
  const label = brief(field.name, 76);
  return el("th", { scope: "col", title: field.name, class: field.kind === "number" && "count", "aria-sort": key && (key.descending ? "descending" : "ascending") },
    isOrderable(field)
      ? el("button", { "data-key": field.name, onclick: (event) => orderBy(field, event.shiftKey) }, label)
      : el("span", {}, label));
}

// Tags can be clicked but are no tab stops: there would be thousands, and the facets do the same.
function cell(field, values, state) {
  const title = values.join("\n");
  if (isScored(field)) return el("td", { class: field.kind === "time" ? "time" : "count", title }, values.map((value) => score(field, value)));
  if (!isTagged(field)) return el("td", { title }, values);
  const chosen = state.getAll(`chosen.${field.name}`);
  return el("td", { title },
    values.slice(0, mostTags).map((value) =>
      el("span", { class: chosen.includes(value) ? "tag chosen" : "tag", onclick: () => toggleChoice(field.name, value) }, value)),
    values.length > mostTags && "…");
}
