// Draws a cross-tab as a shaded table and, where its values are few and exclude each other, as stacked bars.
import { el } from "./dom.js";
import { count, percent, plural } from "./format.js";
import { report, section } from "./report.js";

const seriesColours = 8;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export function crossTab(field, by, { base, counts, bases, omitted, omittedBy }, largestFirst) {
  const columns = largestFirst ? bases.toSorted((a, b) => b.count - a.count) : bases;
  const rows = [...Map.groupBy(counts, (cell) => cell.value)].map(([value, cells]) => ({
    value, counts: columns.map((column) => cells.find((cell) => cell.by === column.value)?.count ?? 0),
  }));
  if (largestFirst) rows.sort((a, b) => sum(b.counts) - sum(a.counts));

  // The rows exclude each other if, in every column, they add up to the column's base.
  const exclusive = columns.every((column, j) => sum(rows.map((row) => row.counts[j])) === column.count);
  const stackable = exclusive && rows.length <= seriesColours;
  const leftOut = [omitted && plural(omitted, "rarer row"), omittedBy && plural(omittedBy, "rarer column")].filter(Boolean).join(" and ");
  const note = `By ${by.name} · Shares of each column, among the ${plural(base, "item")} with both.${leftOut && ` Left out: ${leftOut}.`}`;
  return report(
    section(field.name, note, stackable && stackedBars(rows, columns)),
    el("div", { class: "wide", tabindex: 0, role: "group", "aria-label": "Table" }, table(rows, columns)));
}

function table(rows, columns) {
  const largestShare = Math.max(...rows.flatMap((row) => row.counts.map((n, j) => n / columns[j].count)));
  const cell = (n, { count: base }) =>
    el("td", { share: n / base / largestShare }, n > 0 ? [el("b", {}, percent(n, base)), el("small", {}, count(n))] : el("small", {}, "0"));
  return el("table", { id: "cross", class: "cross" },
    el("thead", {}, el("tr", {}, el("td", {}), columns.map((column) =>
      el("th", { scope: "col" }, el("span", {}, column.value), el("span", { class: "note" }, count(column.count)))))),
    el("tbody", {}, rows.map((row) =>
      el("tr", {}, el("th", { scope: "row" }, el("span", {}, row.value)), row.counts.map((n, j) => cell(n, columns[j]))))));
}

// stackedBars repeats the table's numbers, so it is hidden from screen readers.
function stackedBars(rows, columns) {
  const stack = (column, j) => el("div", { class: "stack" }, rows.map(({ value, counts }, i) =>
    counts[j] > 0 && el("span", { class: `series-${i}`, share: counts[j] / column.count, title: `${value}: ${percent(counts[j], column.count)}` })));
  return [
    el("div", { class: "legend", "aria-hidden": "true" }, rows.map((row, i) => el("span", { class: `series-${i}` }, row.value))),
    el("table", { class: "bars", "aria-hidden": "true" }, columns.map((column, j) =>
      el("tr", {}, el("th", {}, el("span", {}, column.value)), el("td", {}, stack(column, j))))),
  ];
}
