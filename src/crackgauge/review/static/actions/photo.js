// The open photo, and what is selected in it.

import { get } from "../server.js";
import { state, update } from "../store.js";
import { pointsOf } from "../viewer/shapes.js";
import { complain } from "./notices.js";

const NOTHING_SELECTED = { selected: [], candidate: null, spot: null };
const ON_THE_PHOTO = ["scale", "site-note"]; // dialogs

export function close(name = null) {
  const dialogs = state.dialogs.filter(dialog => !ON_THE_PHOTO.includes(dialog));
  update({ current: name, photo: null, picture: "loading", reveal: null, tool: null, sketch: [], dialogs });
  selectNothing();
}

/** Takes a photo as the server gives it. What was selected stays so, as far as it is still there. */
export function accept(photo) {
  const { name } = photo.row;
  update({ rows: state.rows.map(row => (row.name === name ? { ...row, ...photo.row } : row)) });
  if (name !== state.current || photo.stamp === state.photo?.stamp) return;
  const selected = state.selected.filter(id => photo.cracks.some(crack => crack.id === id));
  const place = state.spot?.at;
  update({ photo, selected, candidate: null, spot: null });
  if (selected.length === 1) measureAt(place);
}

/** An answer is dropped if a newer one has overtaken it. */
export async function load() {
  const { current, photo: before } = state;
  if (state.rows.find(row => row.name === current)?.state !== "ok") return;
  try {
    const photo = await get("photo", { name: current });
    if (state.photo === before) accept(photo);
  } catch (refusal) {
    if (current === state.current && !state.photo) update({ picture: refusal.message });
  }
}

export const selectedCracks = () => state.photo?.cracks.filter(crack => state.selected.includes(crack.id)) ?? [];

export const selectNothing = () => update(NOTHING_SELECTED);

export const selectCandidate = candidate => update({ ...NOTHING_SELECTED, candidate });

export function selectAll(selected) {
  update({ ...NOTHING_SELECTED, selected });
  if (selected.length === 1) measureAt();
}

export function toggle(id) {
  selectAll(state.selected.includes(id) ? state.selected.filter(each => each !== id) : [...state.selected, id]);
}

export function selectAt(id, place) {
  update({ selected: [id], candidate: null, spot: `${state.selected}` === `${id}` ? state.spot : null });
  measureAt(place);
}

/** Selects a crack, and moves the viewer to it. */
export function goToCrack(id) {
  selectAll([id]);
  update({ reveal: { points: pointsOf(selectedCracks()[0]), zoom: true } });
}

export function stepCrack(by) {
  const cracks = state.photo?.cracks ?? [];
  const index = cracks.findIndex(crack => crack.id === state.selected.at(-1));
  if (cracks.length) goToCrack(cracks.at(index < 0 ? Math.min(by, 0) : (index + by) % cracks.length).id);
}

export function revealBox(box, zoom) {
  if (box) update({ reveal: { points: [box.slice(0, 2), box.slice(2)], zoom } });
}

let lastAsked = null;

/** At the selected crack's widest place, unless another is given. */
async function measureAt(place) {
  const [crack] = selectedCracks();
  const [x, y] = place ?? crack.max_width_at;
  const query = (lastAsked = { name: state.current, version: state.photo.version, crack: crack.id, x, y });
  const isWanted = () => query === lastAsked && query.name === state.current && `${state.selected}` === `${crack.id}`;
  try {
    const spot = await get("spot", query);
    if (isWanted()) update({ spot });
  } catch (refusal) {
    if (refusal.isStale) load();
    else if (isWanted() && !state.offline) complain(`The width there cannot be shown: ${refusal.message}`);
  }
}
