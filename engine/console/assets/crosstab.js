// Draws a cross-tab as a shaded table and, where its values are few and exclude each other, as stacked bars.
import { el } from "./dom.js";
import { count, counted, percent } from "./format.js";
import { section, sheet } from "./sheet.js";

const seriesColours = 8;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export function crossTab(field, by, { base, counts, bases, omitted, omittedBy }, largestFirst) {
  const columns = largestFirst ? bases.toSorted((a, b) => b.count - a.count) : bases;
  const rows = [...Map.groupBy(counts, (cell) => cell.value)].map(([value, cells]) => ({
    value, counts: columns.map((column) => cells.find((cell) => cell.by === column.value)?.count ?? 0),
  }));
  if (largestFirst) rows.sort((a, b) => sum(b.counts) - sum(a.counts));

  const stackable = rows.length <= seriesColours && columns.every((column, j) => sum(rows.map((row) => row.counts[j])) === column.count);
  const leftOut = [omitted && counted(omitted, "rarer row"), omittedBy && counted(omittedBy, "rarer column")].filter(Boolean).join(" and ");
  const note = `By ${by.name} · Shares of each column, among the ${counted(base, "item")} with both.${leftOut && ` Left out: ${leftOut}.`}`;
  return sheet(section(field.name, note, stackable && stacks(rows, columns)), el("div", { class: "wide", tabindex: 0, role: "group", "aria-label": "Table" }, table(rows, columns)));
}

function table(rows, columns) {
  const darkest = Math.max(...rows.flatMap((row) => row.counts.map((n, j) => n / columns[j].count)));
  const cell = (n, { count: base }) =>
    el("td", { share: n / base / darkest }, n > 0 ? [el("b", {}, percent(n, base)), el("small", {}, count(n))] : el("small", {}, "0"));
  return el("table", { id: "cross", class: "cross" },
    el("thead", {}, el("tr", {}, el("td", {}), columns.map((column) =>
      el("th", { scope: "col" }, el("span", {}, column.value), el("span", { class: "note" }, count(column.count)))))),
    el("tbody", {}, rows.map((row) =>
      el("tr", {}, el("th", { scope: "row" }, el("span", {}, row.value)), row.counts.map((n, j) => cell(n, columns[j]))))));
}

// stacks repeats the table's numbers, so screen readers are spared it.
function stacks(rows, columns) {
  const stack = (column, j) => el("div", { class: "stack" }, rows.map(({ value, counts }, i) =>
    counts[j] > 0 && el("span", { class: `series-${i}`, share: counts[j] / column.count, title: `${value}: ${percent(counts[j], column.count)}` })));
  return [
    el("div", { class: "legend", "aria-hidden": "true" }, rows.map((row, i) => el("span", { class: `series-${i}` }, row.value))),
    el("table", { class: "bars", "aria-hidden": "true" }, columns.map((column, j) =>
      el("tr", {}, el("th", {}, el("span", {}, column.value)), el("td", {}, stack(column, j))))),
  ];
}
