// One field's facet in the sidebar.
import { bucketLabel, edgesOf } from "./buckets.js";
import { el, redraw } from "./dom.js";
import { abbreviate, count } from "./format.js";
import { toggleChoice } from "./state.js";
import { isBoolean, isScored } from "./traits.js";

// A panel lists this many values at first, and at most.
const initialLimit = 6;
const maxLimit = 500;

export class Panel {
  limit = initialLimit;
  requested = false; // whether the latest request for counts included this panel
  #drawn; // identifies what the list shows; ticking a box clears it, so that the list is drawn again
  #kind = el("span", { class: "note" });
  #list = el("div", { onchange: () => (this.#drawn = undefined) });

  // The panel calls `refresh` when it needs new counts: after it is opened, searched or extended.
  constructor(field, open, refresh) {
    this.refresh = refresh;
    this.search = el("input", { type: "search", dir: "auto", placeholder: "Find a value", "aria-label": `Find a value of ${field.name}`, oninput: refresh });
    const toggled = () => {
      if (this.element.open && !this.requested) refresh();
    };
    this.element = el("details", { class: "panel", open, "data-field": field.name, ontoggle: toggled },
      el("summary", { title: field.name },
        el("span", { class: "name", dir: "auto" }, abbreviate(field.name, 90)), this.#kind),
      this.search,
      this.#list);
    this.describe(field);
  }

  describe(field) {
    this.field = field;
    this.#kind.textContent = isScored(field) || isBoolean(field) ? field.kind : count(field.values);
    this.search.hidden = field.values <= 2 * initialLimit && this.search.value === "";
  }

  tick(chosen) {
    for (const box of this.#list.querySelectorAll("input")) box.checked = chosen.includes(box.value);
  }

  // prepareRequest returns the parameters that the panel adds to the request for counts, and records what
  // it asked for. A closed panel is still requested if it has a chosen value, which narrows the matches.
  prepareRequest(state) {
    const { name } = this.field;
    this.requested = this.element.open || state.has(`chosen.${name}`);
    if (!this.requested) return {};
    if (!isScored(this.field)) return { [`search.${name}`]: this.search.value };
    this.edges = state.has(`edge.${name}`) ? state.getAll(`edge.${name}`) : edgesOf(this.field, 7);
    return { [`edge.${name}`]: this.edges };
  }

  // draw lists the counts up to the limit, and any chosen ones. If some are left over, it offers to show more.
  draw(counts, state) {
    const chosen = state.getAll(`chosen.${this.field.name}`);
    // An unchanged list is kept, because replacing a box between the press and the release loses the click.
    const drawn = JSON.stringify([counts, chosen, this.limit]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;

    const limit = isScored(this.field) ? Infinity : this.limit;
    const shown = counts.filter((entry, i) => i < limit || chosen.includes(entry.value));
    const largest = Math.max(...shown.map((entry) => entry.count));
    const showMore = () => {
      this.limit = Math.min(maxLimit, 5 * this.limit);
      this.refresh();
    };
    redraw(this.#list,
      shown.map((entry) => this.#row(entry, chosen.includes(entry.value), largest)),
      !counts.length && el("p", { class: "note" }, "No values"),
      counts.length > shown.length && (limit < maxLimit
        ? el("button", { class: "quiet", "data-key": "more", onclick: showMore }, "Show more")
        : el("p", { class: "note" }, "Search to find the rest")));
  }

  #row({ value, count: matches }, checked, largest) {
    const { edges } = this; // a later request may replace this.edges before the box is ticked
    const label = isScored(this.field) ? bucketLabel(this.field, value) : value;
    return el("label", { class: "line check", share: matches / largest, title: label },
      el("input", { type: "checkbox", checked, value, "data-key": `=${value}`, onchange: () => toggleChoice(this.field.name, value, edges) }),
      el("span", { class: "value", dir: "auto" }, label),
      el("span", { class: "count note" }, count(matches)));
  }
}
