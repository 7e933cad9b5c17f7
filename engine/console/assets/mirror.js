// How far a mirror is behind its database, and what it could not index.
import { el } from "./dom.js";
import { count } from "./format.js";
import { figures, section } from "./report.js";

const maxListed = 20;

export function mirrorSection(mirror, index) {
  const { feed, lagSeconds, lastError, lastErrorAt, leftOut } = mirror;
  const more = leftOut.length - maxListed;
  return section(feed ? `The database of feed ${feed}` : "The database", stateOf(mirror),
    figures(`mirror-${index}`, [["Behind by at most", `${lagSeconds.toFixed(1)} s`], ["Items left out", count(leftOut.length)]]),
    Boolean(lastError) && el("p", { class: "note" }, `The last error, ${new Date(lastErrorAt).toLocaleString()}: ${lastError}`),
    leftOut.length > 0 && el("ul", { class: "note" },
      leftOut.slice(0, maxListed).map((cause) => el("li", {}, cause)),
      more > 0 && el("li", {}, `and ${count(more)} more`)));
}

function stateOf({ loading, following }) {
  if (loading) return "Every item is being read again.";
  return following ? "This server follows it." : "This server is not connected to it.";
}
