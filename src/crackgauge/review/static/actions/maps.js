// The crack maps of photos that show one surface.

import { byName } from "../listing.js";
import { get } from "../server.js";
import { state, update } from "../store.js";
import { open, showScreen } from "./navigation.js";
import { goToCrack } from "./photo.js";

/** Each with its rows, in the order in which the report numbers them. */
export function surfacesOf(rows) {
  const surfaces = Map.groupBy(
    rows.filter(row => row.surface),
    row => row.surface,
  );
  return [...surfaces].sort(([one], [other]) => byName(one, other)).map(([name, own]) => ({ name, rows: own }));
}

export function showMap(surface) {
  showScreen("maps");
  if (surface !== state.surface) update({ surface, map: null, mapCrack: null });
}

export async function loadMap() {
  const { surface } = state;
  const map = await get("map", { surface }).catch(refusal => ({ trouble: refusal.message }));
  if (surface === state.surface && (map.trouble || map.stamp !== state.map?.stamp)) update({ map });
}

/** Corrections are made in the photos. `crack` is a number in that photo. */
export async function goToPhoto(name, crack) {
  showScreen("photos");
  await open(name);
  if (name === state.current && state.photo?.cracks.some(each => each.id === crack)) goToCrack(crack);
}
