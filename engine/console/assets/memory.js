// What a collection holds in memory, by field.
import { get } from "./api.js";
import { bytes, count, counted, percent } from "./format.js";
import { bars, figures, section, sheet } from "./sheet.js";

export async function memory({ collection, signal }) {
  const stats = await get("stats", {}, signal);
  const own = stats.collections.find(({ name }) => name === collection.name);
  if (!own) throw new Error("The collection has been dropped.");

  const parts = [
    ...own.fields.map((field) => ({ label: field.kind === "dynamic" ? `${field.name}*` : field.name, size: field.bytes, detail: detailOf(field) })),
    ...own.feeds.map((feed) => ({ label: feed.name, size: feed.bytes, detail: `feed · ${counted(feed.follows, "follow")}` })),
  ];
  parts.push({ label: own.links ? "Ids and links" : "Ids", size: parts.reduce((rest, part) => rest - part.size, own.bytes), detail: own.idType });
  parts.sort((a, b) => b.size - a.size);

  const rebuilt = own.rebuilding ? "A rebuild is under way." : own.lastRebuild ? `Last rebuilt ${new Date(own.lastRebuild).toLocaleString()}.` : "Never rebuilt.";
  return {
    content: sheet(
      section("The whole collection", rebuilt, figures("sizes", [
        ["Memory", bytes(own.bytes)], ["Items", count(own.items)], ["Memory an item", own.items ? bytes(own.bytes / own.items) : "–"],
        ...(stats.fileBytes ? [["Snapshot", bytes(own.snapshotBytes)], ["Log", bytes(own.logBytes)], ["Database file", bytes(stats.fileBytes)]] : []),
      ])),
      stats.backgroundErrors > 0 && section(counted(stats.backgroundErrors, "background error"), `The last: ${stats.lastError}`),
      section("Memory by field", "Estimates of the heap that each holds.",
        bars("memory", parts.map((part) => ({ ...part, figure: bytes(part.size), aside: percent(part.size, own.bytes) }))))),
  };
}

function detailOf({ kind, built, names, values }) {
  return [kind, names && counted(names, "name"), values && counted(values, "value"), !built && "needs a rebuild"].filter(Boolean).join(" · ");
}
