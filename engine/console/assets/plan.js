// How the engine finds the first page, and how long that takes.
import { get } from "./api.js";
import { el } from "./dom.js";
import { count, duration, percent, plural } from "./format.js";
import { orderOf } from "./order.js";
import { bars, figures, report, section } from "./report.js";

const plans = {
  walk: "Follows the order and tests each item, until the page is full.",
  pick: "Finds all the matches, and picks the best.",
  head: "Picks from only the matches that can lie near the start of the order.",
  scan: "Finds all the matches, then follows the order a block at a time.",
  none: "The page is known to be empty.",
};

const stages = { page: "The first 20 ids", total: "With the exact total" };

export async function plan({ collection, state, scope, signal }) {
  const answer = await get("explain", { ...scope, order: orderOf(state) }, signal);
  const work = Object.entries(answer.work).filter(([, n]) => n > 0)
    .map(([name, n]) => [name.replace(/[A-Z]/g, (capital) => ` ${capital.toLowerCase()}`), count(n)]);
  const timings = answer.timings.map(({ stage, nanoseconds, runs }) =>
    ({ label: stages[stage], size: nanoseconds, figure: duration(nanoseconds), detail: `median of ${plural(runs, "run")}` }));
  const sets = answer.sets.map(({ condition, size }) =>
    ({ label: el("code", {}, condition), size, figure: count(size), aside: percent(size, collection.items) }));
  return {
    took: answer.timings.at(-1).nanoseconds,
    content: report(
      section(`Plan: ${answer.plan}`, plans[answer.plan] ?? "", el("ol", { id: "steps", class: "steps" }, answer.steps.map((step) => el("li", {}, step)))),
      section("Time", "In the engine, with warm caches.", bars("timings", timings)),
      sets.length > 0 && section("Conditions", "How many items pass each, smallest first. Searches and lists of values are estimates.", bars("sets", sets, collection.items)),
      work.length > 0 && section("Work", "The same on every run.", figures("work", work))),
  };
}
