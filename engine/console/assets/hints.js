// What to show in place of a result that is empty.
import { get } from "./api.js";
import { el } from "./dom.js";

export async function nothingFound(text, scope, signal) {
  const { hints } = await get("hints", scope, signal);
  return el("div", { class: "empty" }, el("p", {}, text), hints.map((hint) => el("p", { class: "hint" }, `${hint}.`)));
}
