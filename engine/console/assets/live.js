// Draws the page again when its collection has been written to.
import { get, usePin } from "./api.js";
import { byId } from "./dom.js";

const pollEvery = 1000; // milliseconds

let drawn; // the version of each collection when the latest draw began

// noteVersions must be called before a draw asks for anything else, so that no later write is missed.
export async function noteVersions(signal) {
  const { versions, pin } = await get("versions", { keep: 1 }, signal);
  drawn = versions;
  usePin(pin);
}

// Drawing again would pull the page from under someone who has scrolled, selected text, or opened a control.
function isInUse() {
  const focused = document.activeElement;
  return byId("result").scrollTop > 0 || !getSelection().isCollapsed || Boolean(focused?.matches("select")) || byId("item").open;
}

export function followWrites(draw) {
  async function poll() {
    const idle = () => !document.hidden && document.body.getAttribute("aria-busy") !== "true" && !isInUse();
    if (drawn && idle()) {
      const name = byId("collection").value;
      const answer = await get("versions").catch(() => undefined); // The next draw reports a server that is away.
      if (answer && answer.versions[name] !== drawn[name] && idle()) await draw();
    }
    setTimeout(poll, pollEvery);
  }
  setTimeout(poll, pollEvery);
}
