// Going from photo to photo.

import { isToDo, matching, sorted } from "../listing.js";
import { get } from "../server.js";
import { state, update } from "../store.js";
import { tell } from "./notices.js";
import { close, load } from "./photo.js";

const UNCACHED = { cache: "no-store" };

const leaving = [];

/** The callback is called while the photo that is left is still the current one. */
export const beforeLeaving = callback => leaving.push(callback);

export async function open(name) {
  if (name === state.current) return;
  if (state.sketch.length > 1) tell(`The unfinished line in ${state.current} was dropped.`);
  leaving.forEach(callback => callback());
  close(name);
  await load();
}

export function showScreen(screen) {
  if (screen === state.screen) return;
  leaving.forEach(callback => callback());
  update({ screen, picture: "loading", tool: null, sketch: [] });
}

/** The listed photos that follow the open one, or that precede it, nearest first. The filter may hide that one. */
export function onward(by) {
  const index = state.rows.findIndex(row => row.name === state.current);
  const rows = by > 0 ? state.rows.slice(index + 1) : state.rows.slice(0, Math.max(index, 0)).reverse();
  return rows.filter(matching(state.filter));
}

export function stepPhoto(by) {
  const [next] = onward(by);
  if (next) open(next.name);
}

export const nextToDo = () => [...onward(1), ...onward(-1).reverse()].find(isToDo);

/** Has the server decode the next photo, so that it opens at once. Whatever is wrong with it is told then. */
export function readAhead() {
  const [next] = onward(1);
  if (next?.state === "ok") get("tile", { name: next.name, level: 0, column: 0, row: 0 }, UNCACHED).catch(() => {});
}

/** Where a review begins: at the top of what there is to do. */
export function firstPhoto() {
  const listed = state.rows.filter(matching(state.filter));
  return listed.find(isToDo) ?? listed[0] ?? state.rows[0];
}

export function setFilter(changes) {
  update({ filter: { ...state.filter, ...changes } });
  if (changes.order) sortAgain();
}

export const sortAgain = () => update({ rows: sorted(state.rows, state.filter.order) });
