// One field's facet in the sidebar.
import { bucketLabel, edgesOf } from "./buckets.js";
import { el, redraw } from "./dom.js";
import { isScored } from "./fields.js";
import { brief, count } from "./format.js";
import { toggleChoice } from "./state.js";

const firstLines = 6, mostLines = 500;

export class Panel {
  limit = firstLines;
  #drawn; // what the list shows, until a box in it is ticked
  #list = el("div", { onchange: () => (this.#drawn = undefined) });

  // refresh asks for new counts, after the panel has changed what it wants.
  constructor(field, open, refresh) {
    this.field = field;
    this.refresh = refresh;
    this.search = el("input", { type: "search", placeholder: "Find a value", "aria-label": `Find a value of ${field.name}`, oninput: refresh });
    const toggled = () => {
      if (this.element.open && !this.counted) refresh();
    };
    this.element = el("details", { class: "panel", open, "data-field": field.name, ontoggle: toggled },
      el("summary", { title: field.name },
        el("span", { class: "name" }, brief(field.name, 90)),
        el("span", { class: "note" }, isScored(field) || field.kind === "flag" ? field.kind : count(field.values))),
      field.values > 2 * firstLines && this.search,
      this.#list);
  }

  // parameters returns what the panel adds to the request for counts. A choice counts even if it is shut.
  parameters(state) {
    const { name } = this.field;
    this.counted = this.element.open || state.has(`chosen.${name}`);
    if (!this.counted) return {};
    if (!isScored(this.field)) return { [`search.${name}`]: this.search.value };
    this.edges = state.has(`edge.${name}`) ? state.getAll(`edge.${name}`) : edgesOf(this.field, 7);
    return { [`edge.${name}`]: this.edges };
  }

  // draw takes more lines than the limit as a sign that there are more to show.
  draw(lines, state) {
    const chosen = state.getAll(`chosen.${this.field.name}`);
    // Replacing a box between the press and the release would lose the click.
    const drawn = JSON.stringify([lines, chosen, this.limit]);
    if (drawn === this.#drawn) return;
    this.#drawn = drawn;

    const limit = isScored(this.field) ? Infinity : this.limit;
    const shown = lines.filter((line, i) => i < limit || chosen.includes(line.value));
    const largest = Math.max(...shown.map((line) => line.count));
    const showMore = () => {
      this.limit = Math.min(mostLines, 5 * this.limit);
      this.refresh();
    };
    redraw(this.#list,
      shown.map((line) => this.#line(line, chosen.includes(line.value), largest)),
      !lines.length && el("p", { class: "note" }, "No values"),
      lines.length > shown.length && (limit < mostLines
        ? el("button", { class: "quiet", "data-key": "more", onclick: showMore }, "Show more")
        : el("p", { class: "note" }, "Search to find the rest")));
  }

  #line({ value, count: matches }, checked, largest) {
    const { edges } = this; // those of this answer
    const label = isScored(this.field) ? bucketLabel(this.field, value) : value;
    return el("label", { class: "line check", share: matches / largest, title: label },
      el("input", { type: "checkbox", checked, "data-key": `=${value}`, onchange: () => toggleChoice(this.field.name, value, edges) }),
      el("span", { class: "value" }, label),
      el("span", { class: "count note" }, count(matches)));
  }
}
