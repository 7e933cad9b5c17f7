// The page's state is its address. Everything that decides what is shown is kept there, so that reloading,
// going back and sharing a link all work.

export const current = () => new URLSearchParams(location.search);

let listener;

export function onChange(callback) {
  listener = callback;
  addEventListener("popstate", callback);
}

// addressWith returns the address with some parameters replaced. Each new value is a text, a list,
// or "" to remove the parameter.
export function addressWith(changes) {
  const state = current();
  for (const [name, values] of Object.entries(changes)) {
    state.delete(name);
    if (values === "") continue;
    for (const value of [values].flat()) state.append(name, value);
  }
  return `?${state}`;
}

export function navigate(address, { replace = false } = {}) {
  if (replace) history.replaceState(null, "", address);
  else if (address !== `?${current()}`) history.pushState(null, "", address);
  listener();
}

export const change = (changes) => navigate(addressWith(changes));

// choices returns pairs of a field and a value that is chosen in its facet.
export function choices(state) {
  return [...state].filter(([name]) => name.startsWith("chosen.")).map(([name, value]) => [name.slice("chosen.".length), value]);
}

// toggleChoice chooses a value of a facet, or undoes that choice. The edges of buckets are saved with
// the choice, because the default edges depend on the data and may move.
export function toggleChoice(field, value, edges = current().getAll(`edge.${field}`)) {
  const before = current().getAll(`chosen.${field}`);
  const after = before.includes(value) ? before.filter((other) => other !== value) : [...before, value];
  change({ [`chosen.${field}`]: after, [`edge.${field}`]: after.length ? edges : [] });
}
