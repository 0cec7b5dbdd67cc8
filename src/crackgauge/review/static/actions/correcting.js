// The steps that act on what is selected, or on photos of the list.

import { state, update } from "../store.js";
import { onward, open } from "./navigation.js";
import { ask } from "./notices.js";
import { selectNothing } from "./photo.js";
import { stepHere, take, takeAndTell } from "./steps.js";

function onSelected(kind, least) {
  const cracks = state.selected;
  if (cracks.length < least) return;
  selectNothing();
  takeAndTell(stepHere({ kind, cracks }));
}

export const reject = () => onSelected("reject", 1);
export const join = () => onSelected("join", 2);

function atSpot(kind) {
  const { spot, selected } = state;
  if (!spot) return;
  update({ spot: null }); // so the ring goes to the widest place that is left
  takeAndTell(stepHere({ kind, crack: selected[0], at: spot.at }));
}

export const split = () => atSpot("split");
export const ignoreWidth = () => atSpot("ignore-width");

export function bringBack() {
  const { candidate } = state;
  selectNothing();
  take(stepHere({ kind: "bring-back", candidate: candidate.index }));
}

export const takeBack = id => takeAndTell(stepHere({ kind: "take-back", step: id }));

/** The frames of a video go together, since only photos of one element are joined. */
export function withItsVideo(row) {
  return (row.video ? state.rows.filter(each => each.video === row.video) : [row]).map(each => each.name);
}

export function setElement(element, [photo, ...others]) {
  takeAndTell(stepHere({ kind: "element", element, photo, others }));
}

export function removeAll([photo, ...others]) {
  const leaving = new Set([photo, ...others]);
  const next = [...onward(1), ...onward(-1)].find(row => !leaving.has(row.name));
  if (next && leaving.has(state.current)) open(next.name);
  takeAndTell(stepHere({ kind: "remove", photo, others }));
}

export async function remove(row) {
  const choices = { "Remove this frame": [row.name], "Remove the whole video": withItsVideo(row) };
  const names = row.video ? choices[await ask(`This is a frame of ${row.video}.`, Object.keys(choices))] : [row.name];
  if (names) removeAll(names);
}
