// The address holds all that decides what is shown, so reload, back and a shared link all work.

export const current = () => new URLSearchParams(location.search);

let listener;

export function onChange(show) {
  listener = show;
  addEventListener("popstate", show);
}

// addressWith returns the address with some parameters replaced: each by a text, a list, or "" for none.
export function addressWith(changes) {
  const state = current();
  for (const [name, values] of Object.entries(changes)) {
    state.delete(name);
    for (const value of values === "" ? [] : [values].flat()) state.append(name, value);
  }
  return `?${state}`;
}

export function go(address) {
  if (address !== `?${current()}`) history.pushState(null, "", address);
  listener();
}

export const change = (changes) => go(addressWith(changes));

// choices returns pairs of a field and a value that is chosen in its facet.
export function choices(state) {
  return [...state].filter(([name]) => name.startsWith("chosen.")).map(([name, value]) => [name.slice("chosen.".length), value]);
}

// toggleChoice keeps a bucket's edges with the choice, because those that the data suggests may move.
export function toggleChoice(field, value, edges = current().getAll(`edge.${field}`)) {
  const before = current().getAll(`chosen.${field}`);
  const after = before.includes(value) ? before.filter((other) => other !== value) : [...before, value];
  change({ [`chosen.${field}`]: after, [`edge.${field}`]: after.length ? edges : [] });
}
