// What a collection holds in memory, by field.
import { get } from "./api.js";
import { bytes, count, percent, plural } from "./format.js";
import { bars, figures, report, section } from "./report.js";
import { mirrorSection } from "./mirror.js";
import { isPrefix } from "./traits.js";

export async function memory({ collection, signal }) {
  const stats = await get("stats", {}, signal);
  const own = stats.collections.find(({ name }) => name === collection.name);
  if (!own) throw new Error("The collection has been dropped.");

  const parts = [
    ...own.fields.map((field) => ({ label: isPrefix(field) ? `${field.name}*` : field.name, size: field.bytes, detail: detailOf(field) })),
    ...own.feeds.map((feed) => ({ label: feed.name, size: feed.bytes, detail: `feed · ${plural(feed.follows, "follow")}` })),
  ];
  const remainder = parts.reduce((rest, part) => rest - part.size, own.bytes);
  parts.push({ label: own.links ? "Ids and links" : "Ids", size: remainder, detail: own.idType });
  parts.sort((a, b) => b.size - a.size);

  return {
    content: report(
      section("The whole collection", rebuildStatus(own), figures("sizes", [
        ["Memory", bytes(own.bytes)], ["Items", count(own.items)], ["Memory an item", own.items ? bytes(own.bytes / own.items) : "–"],
        ...(stats.fileBytes ? [["Snapshot", bytes(own.snapshotBytes)], ["Log", bytes(own.logBytes)], ["Database file", bytes(stats.fileBytes)]] : []),
      ])),
      stats.backgroundErrors > 0 && section(plural(stats.backgroundErrors, "background error"), `The last: ${stats.lastError}`),
      ...(own.mirrors ?? []).map(mirrorSection),
      section("Memory by field", "Estimates of the heap that each holds.",
        bars("memory", parts.map((part) => ({ ...part, figure: bytes(part.size), aside: percent(part.size, own.bytes) }))))),
  };
}

function rebuildStatus({ rebuilding, lastRebuild }) {
  if (rebuilding) return "A rebuild is under way.";
  if (lastRebuild) return `Last rebuilt ${new Date(lastRebuild).toLocaleString()}.`;
  return "Never rebuilt.";
}

function detailOf({ kind, built, names, values }) {
  return [kind, names && plural(names, "name"), values && plural(values, "value"), !built && "needs a rebuild"].filter(Boolean).join(" · ");
}
