// Builds elements. Strings only ever become text nodes or attributes, never markup.

export const byId = (id) => document.getElementById(id);

// el creates an element. An attribute whose name starts with "on" is an event listener. The attribute
// `share` is a fraction, which the style sheets draw as a length or a shade. Attributes and children
// that are false or undefined are left out.
export function el(tag, attributes, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "share") element.style.setProperty("--share", `${100 * (value || 0)}%`);
    else if (value !== false && value !== undefined) element.setAttribute(name, value === true ? "" : value);
  }
  element.append(...withoutAbsent(children));
  return element;
}

const withoutAbsent = (children) => children.flat().filter((child) => child !== false && child !== undefined);

// redraw replaces an element's children, and moves the focus to the new child with the same data-key. If there
// is none, the focus goes to the control that has taken its place, or else to the results.
export function redraw(parent, ...children) {
  const controls = () => [...parent.querySelectorAll("[data-key]")];
  const focused = document.activeElement;
  const hadFocus = focused !== parent && parent.contains(focused);
  const place = controls().indexOf(focused);
  parent.replaceChildren(...withoutAbsent(children));
  if (!hadFocus) return;
  const same = controls().find((control) => control.dataset.key === focused.dataset.key);
  (same ?? controls()[place] ?? byId("result")).focus({ preventScroll: true });
}

// setOptions takes pairs of value and label.
export function setOptions(select, options, chosen) {
  select.replaceChildren(...options.map(([value, label]) => el("option", { value }, label)));
  select.value = chosen;
}
