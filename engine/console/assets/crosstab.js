// Draws a cross-tab as a shaded table and, where its values are few and exclude each other, as stacked bars.
import { el } from "./dom.js";
import { columnLetter, intervalNote, intervalText, sampleNote, shareOf, testNote } from "./estimates.js";
import { count, percent, plural } from "./format.js";
import { report, section } from "./report.js";
import { isTagged } from "./traits.js";

const seriesColours = 8;
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

export function crossTab({ field, by, weight, largestFirst, intervals }, answer) {
  const { base, counts, bases, omitted, omittedBy } = answer;
  const columns = largestFirst && isTagged(by) ? bases.toSorted((a, b) => b.count - a.count) : bases;
  const rows = [...Map.groupBy(counts, (cell) => cell.value)].map(([value, cells]) => ({
    value,
    total: sum(cells.map((cell) => cell.weight ?? cell.count)),
    cells: columns.map((column) => {
      const cell = cells.find((cell) => cell.by === column.value) ?? { count: 0 };
      return { ...cell, share: shareOf(cell, column.count) };
    }),
  }));
  if (largestFirst) rows.sort((a, b) => b.total - a.total);

  // The rows exclude each other if, in every column, they add up to the column's base.
  const exclusive = columns.every((column, j) => sum(rows.map((row) => row.cells[j].count)) === column.count);
  const stackable = exclusive && rows.length <= seriesColours;
  const leftOut = [omitted && plural(omitted, "rarer row"), omittedBy && plural(omittedBy, "rarer column")].filter(Boolean).join(" and ");
  const note = [
    `By ${by.name} · Shares of each column, among the ${plural(base, "item")} with both.`,
    sampleNote(weight, answer),
    leftOut && `Left out: ${leftOut}.`,
  ].filter(Boolean).join(" ");
  return report(
    section(field.name, note, stackable && stackedBars(rows, columns)),
    el("div", { class: "wide", tabindex: 0, role: "group", "aria-label": "Table" }, table(rows, columns, intervals)),
    intervals && el("p", { id: "tests", class: "note" }, `${intervalNote} ${testNote(answer)}`));
}

function table(rows, columns, intervals) {
  const largestShare = Math.max(...rows.flatMap((row) => row.cells.map((cell) => cell.share)));
  const heading = (column, j) => el("th", { scope: "col" },
    intervals && el("span", { class: "letter" }, columnLetter(j)),
    el("span", { dir: "auto" }, column.value),
    el("span", { class: "note" }, count(column.count), intervals && column.small && " *"));
  const marks = ({ above = [] }) => {
    const letters = columns.flatMap((column, j) => (above.includes(column.value) ? [columnLetter(j)] : []));
    return letters.length > 0 && el("span", { class: "above" }, `▲ ${letters.join(" ")}`);
  };
  const figures = (cell) => [
    el("b", {}, percent(cell.share, 1)), el("small", {}, count(cell.count)),
    intervals && marks(cell), intervals && el("span", { class: "interval" }, intervalText(cell)),
  ];
  const tableCell = (cell) => el("td", { share: cell.share / largestShare }, cell.count > 0 ? figures(cell) : el("small", {}, "0"));
  return el("table", { id: "cross", class: "cross" },
    el("thead", {}, el("tr", {}, el("td", {}), columns.map(heading))),
    el("tbody", {}, rows.map((row) => el("tr", {}, el("th", { scope: "row" }, el("span", { dir: "auto" }, row.value)), row.cells.map(tableCell)))));
}

// stackedBars repeats the table's numbers, so it is hidden from screen readers.
function stackedBars(rows, columns) {
  const stack = (j) => el("div", { class: "stack" }, rows.map(({ value, cells }, i) =>
    cells[j].share > 0 && el("span", { class: `series-${i}`, share: cells[j].share, title: `${value}: ${percent(cells[j].share, 1)}` })));
  return [
    el("div", { class: "legend", "aria-hidden": "true" }, rows.map((row, i) => el("span", { class: `series-${i}` }, el("bdi", {}, row.value)))),
    el("table", { class: "bars", "aria-hidden": "true" }, columns.map((column, j) =>
      el("tr", {}, el("th", {}, el("span", { dir: "auto" }, column.value)), el("td", {}, stack(j))))),
  ];
}
