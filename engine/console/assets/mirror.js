// How far a mirror is behind its database, and what it could not index.
import { el } from "./dom.js";
import { count } from "./format.js";
import { figures, section } from "./report.js";

const maxListed = 20;

export function mirrorSection(mirror, index) {
  const { feed, lagSeconds, lastError, lastErrorAt, leftOut } = mirror;
  const more = leftOut.length - maxListed;
  return section(feed ? `The database of feed ${feed}` : "The database", stateOf(mirror),
    Boolean(lastError) && note(`The last error, ${new Date(lastErrorAt).toLocaleString()}: ${lastError}`),
    ...leftOut.slice(0, maxListed).map((cause) => note(`Left out: ${cause}`)),
    more > 0 && note(`And ${count(more)} more.`),
    figures(`mirror-${index}`, [["Behind by at most", `${lagSeconds.toFixed(1)} s`], ["Items left out", count(leftOut.length)]]));
}

const note = (text) => el("p", { class: "note" }, text);

function stateOf({ loading, following }) {
  if (loading) return "Every item is being read again.";
  return following ? "This server follows it." : "This server is not connected to it.";
}
