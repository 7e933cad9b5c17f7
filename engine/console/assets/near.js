// The order by distance. Its key is a point field's name and a centre, as in at@48.85,2.35.
import { byId } from "./dom.js";
import { change, current } from "./state.js";
import { isLocated } from "./traits.js";

const box = byId("centre");
let shownCentre;

// nearestOf returns the field and the centre of the first key, if that is a distance.
export function nearestOf(collection, state) {
  const [, name, centre] = /^(.+)@([^@]*)$/s.exec(state.get("order") ?? "") ?? [];
  const field = collection.fields.find((other) => other.name === name && isLocated(other));
  return field && { field, centre };
}

// orderByDistance starts from the centre of a circle in the filter, if there is one.
export function orderByDistance(field, state) {
  const [, afterName = ""] = (state.get("where") ?? "").split(`${field.name}:within(`);
  const [, lat, lng] = /^\s*([^,\s]+)\s*,\s*([^,\s]+)/.exec(afterName) ?? [];
  change({ order: `${field.name}@${lat ?? 0},${lng ?? 0}` });
}

export function drawCentre(nearest) {
  byId("near").hidden = !nearest;
  // The box is left alone while the centre is unchanged, because the user may be typing in it.
  if (nearest?.centre !== shownCentre) box.value = nearest?.centre ?? "";
  shownCentre = nearest?.centre;
  box.onchange = () => {
    const key = `${nearest.field.name}@${box.value.replaceAll(" ", "")}`;
    if (box.reportValidity()) change({ order: current().getAll("order").with(0, key) });
  };
}
