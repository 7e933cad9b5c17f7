// The parts that the charts, the plan and the memory view are made of.
import { el } from "./dom.js";

export const report = (...sections) => el("div", { class: "report" }, ...sections);

export function section(title, note, ...content) {
  return el("section", {}, el("h2", { dir: "auto" }, title), note !== "" && el("p", { class: "note" }, note), ...content);
}

// bars draws a bar chart. It is a table, so that a screen reader gets the numbers. Each row has a `label`,
// a `size` that sets the length of its bar, and a `figure`, which is that size as text. It may also have
// an `aside`, an `interval` and a `detail`. The detail is hidden on a phone. A bar of size `full` fills the width.
export function bars(id, rows, full = Math.max(...rows.map((row) => row.interval?.high ?? row.size))) {
  return el("table", { id, class: "bars" }, el("tbody", {}, rows.map((row) =>
    el("tr", {},
      el("th", { scope: "row" }, el("span", { dir: "auto" }, row.label)),
      el("td", {}, el("div", { class: "bar", share: Math.min(1, row.size / full) }), row.interval && whisker(row.interval, full)),
      el("td", { class: "count figure" }, row.figure),
      row.aside !== undefined && el("td", { class: "count note aside" }, row.aside),
      row.interval && el("td", { class: "count interval" }, row.interval.text),
      row.detail !== undefined && el("td", { class: "count note detail" }, row.detail)))));
}

// A whisker is a line over a bar, from the low end of its interval to the high end.
const whisker = ({ low, high }, full) =>
  high > 0 && el("div", { class: "whisker" }, el("span", { share: low / full }), el("span", { share: (high - low) / full }));

// figures draws a list of named numbers. It takes pairs of a name and a value.
export function figures(id, pairs) {
  return el("dl", { id, class: "figures" }, pairs.map(([name, value]) => el("div", {}, el("dt", {}, name), el("dd", {}, value))));
}
