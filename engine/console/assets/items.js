// The table of matches, which fetches its next page as its end comes near.
import { get } from "./api.js";
import { columnsOf } from "./columns.js";
import { byId, el } from "./dom.js";
import { abbreviate, distance, formatScore, plural } from "./format.js";
import { nothingFound } from "./hints.js";
import { showItem } from "./item.js";
import { nearestOf } from "./near.js";
import { keysOf, orderBy, orderOf } from "./order.js";
import { marked } from "./search.js";
import { toggleChoice } from "./state.js";
import { showError } from "./status.js";
import { isNumeric, isScored, isSortable, isTagged, isTemporal } from "./traits.js";

const pageSize = 50;
const maxTags = 12; // in one cell

export async function items({ collection, state, scope, signal }) {
  const columns = columnsOf(collection, state);
  const keys = keysOf(state);
  const nearest = nearestOf(collection, state);
  const sortColumn = nearest ? 0 : columns.findIndex((field) => field.name === keys[0]?.name);
  const request = { ...scope, order: orderOf(state), show: columns.map((field) => field.name), limit: pageSize };
  if (nearest) request.sortValues = 1;
  let page = await get("query", request, signal);
  if (!page.total) return { took: page.took, content: await nothingFound("No items match.", scope, signal) };

  const { total } = page;
  const body = el("tbody", { onkeydown: moveBetweenRows, onfocusin: moveTabStop });
  const more = el("button", { id: "more", class: "quiet", onclick: fetchMore });
  const onIntersection = (entries) => {
    if (entries.at(-1).isIntersecting) fetchMore();
  };
  const observer = new IntersectionObserver(onIntersection, { root: byId("result"), rootMargin: "400px" });
  signal.addEventListener("abort", () => observer.disconnect());
  let fetching = false;

  function row(id, cells) {
    cells[sortColumn]?.classList.add("leading");
    return el("tr", {}, id, cells);
  }

  function append() {
    for (const [i, id] of page.ids.entries()) {
      const cells = columns.map((field) => cell(field, page.values[field.name][i], page.excerpts?.[field.name]?.[i], state));
      if (nearest) cells.unshift(distanceCell(page.sortValues[i][0]));
      // The table is one tab stop, and the arrow keys move within it.
      const opener = el("button", { class: "open", dir: "auto", tabindex: body.rows.length ? -1 : 0, "data-key": `=${id}`, "aria-label": `Open item ${id}` }, id);
      const added = row(el("td", {}, opener), cells);
      added.addEventListener("click", ({ target }) => {
        if (target.matches(".tag") || !getSelection().isCollapsed) return;
        opener.focus({ preventScroll: true }); // The dialog gives the focus back there.
        showItem(collection, id);
      });
      body.append(added);
    }
    if (document.activeElement === more && !page.next) body.lastChild.querySelector(".open").focus();
    more.textContent = page.next ? "Show more" : `End of ${plural(total, "item")}`;
    more.disabled = !page.next;
    // Observing again makes the observer fire if the end of the table is still in sight.
    observer.disconnect();
    if (page.next) observer.observe(more);
  }

  async function fetchMore() {
    if (fetching || !page.next) return;
    fetching = true;
    try {
      page = await get("query", { ...request, after: page.next }, signal);
      showError("items");
      append();
    } catch (error) {
      showError("items", error);
    }
    fetching = false;
  }

  append();
  const headings = columns.map((field) => heading(field, keys));
  if (nearest) headings.unshift(el("th", { scope: "col", class: "count", "aria-sort": "ascending" }, el("span", {}, "distance")));
  const head = el("thead", {}, row(el("th", { scope: "col" }, "id"), headings));
  return { took: page.took, content: [el("table", { id: "items" }, head, body), more] };
}

// The row that last had the focus is the table's tab stop, so that Shift+Tab leaves the table.
function moveTabStop({ currentTarget, target }) {
  currentTarget.querySelector('.open[tabindex="0"]').tabIndex = -1;
  target.tabIndex = 0;
}

function moveBetweenRows(event) {
  const row = event.target.closest("tr");
  const next = { ArrowUp: row.previousElementSibling, ArrowDown: row.nextElementSibling }[event.key]?.querySelector(".open");
  if (!next) return;
  event.preventDefault();
  next.focus();
}

function heading(field, keys) {
  const key = keys.find(({ name }) => name === field.name);
  const label = abbreviate(field.name, 76);
  const direction = key && (key.descending ? "descending" : "ascending");
  return el("th", { scope: "col", title: field.name, class: isNumeric(field) && "count", "aria-sort": direction },
    isSortable(field)
      ? el("button", { dir: "auto", "data-key": field.name, onclick: (event) => orderBy(field, event.shiftKey) }, label)
      : el("span", { dir: "auto" }, label));
}

const distanceCell = (metres) => el("td", { class: "count distance" }, metres && distance(Number(metres)));

// Tags can be clicked, but they are not tab stops. There would be thousands, and the facets offer the same choices.
function cell(field, values, excerpt, state) {
  const title = values.join("\n");
  if (excerpt) return el("td", { title, class: "excerpt", dir: "auto" }, marked(excerpt));
  if (isScored(field) || isNumeric(field)) return el("td", { class: isTemporal(field) ? "time" : "count", title }, values.map((value) => formatScore(field, value)));
  if (!isTagged(field)) return el("td", { title, class: "text", dir: "auto" }, values);
  const chosen = state.getAll(`chosen.${field.name}`);
  return el("td", { title },
    values.slice(0, maxTags).map((value) =>
      el("span", { class: chosen.includes(value) ? "tag chosen" : "tag", dir: "auto", onclick: () => toggleChoice(field.name, value) }, value)),
    values.length > maxTags && "…");
}
