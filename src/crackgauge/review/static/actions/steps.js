// The user's steps. Each names the photo on which it was made, and is either saved or said to be lost.

import { isToDo } from "../listing.js";
import { post } from "../server.js";
import { state, update } from "../store.js";
import { beforeLeaving, nextToDo, onward, open } from "./navigation.js";
import { caution, clearPassing, complain, tell } from "./notices.js";
import { accept, load, revealBox, selectAll, selectNothing } from "./photo.js";
import { Cancelled, inTurn, postAsking } from "./sending.js";
import { sync } from "./sync.js";

const LEAST_LOOK_MS = 500; // between two sign-offs; a second one that comes sooner is a slip of the finger
const ATTEMPTS = {
  draw: "the drawn crack",
  exclude: "the excluded area",
  note: "the note",
  reject: "the rejection",
  join: "the join",
  split: "the split",
  "ignore-width": "setting the width aside",
  "bring-back": "bringing the candidate back",
  reviewed: "the mark as reviewed",
  "take-back": "taking the step back",
  remove: "the removal",
  element: "the element",
};
const UNDO = { label: "Undo", run: () => undo() };
const REDO = { label: "Redo", run: () => redo() };

// A step that waits in the queue has seen those before it: for each version, the one that this tab made of it.
const successors = new Map();
const newest = version => (successors.has(version) ? newest(successors.get(version)) : version);

export const stepHere = fields => ({
  id: crypto.randomUUID(),
  photo: state.current,
  version: state.photo?.version,
  ...fields,
});

/** Rejects if the step is not saved; it is for the caller to say so. */
export function save(step) {
  clearPassing();
  return inTurn(async () => {
    const version = newest(step.version);
    const answer = await postAsking("step", { ...step, version });
    if (answer.photo && answer.photo.version !== version) successors.set(version, answer.photo.version);
    show(answer);
    if (answer.crack && answer.name === state.current) selectAll([answer.crack]);
    if (answer.remark) caution(answer.remark);
    return answer;
  }).finally(() => void sync());
}

function show({ journal, photo }) {
  update({ journal });
  if (photo) accept(photo);
}

/** Resolves to the server's answer, or to null once the user has been told why there is none. */
export async function take(step) {
  try {
    return await save(step);
  } catch (refusal) {
    if (refusal instanceof Cancelled) return null;
    const reason = refusal.isStale ? "the photo was changed elsewhere, and is now shown as it is" : refusal.message;
    const again = refusal.isFailure ? { label: "Try again", run: () => take(step) } : null;
    complain(`Not saved: ${ATTEMPTS[step.kind]} in ${step.photo}, since ${reason}`, again);
    if (refusal.isStale) await load();
    return null;
  }
}

/** For steps whose effect is easily overlooked. */
async function takeAndTell(step) {
  const answer = await take(step);
  if (answer) tell(`${answer.text}.`, UNDO);
  return answer;
}

function move(way, verb, back) {
  clearPassing();
  return inTurn(() => post(`journal/${way}`))
    .then(async answer => {
      show(answer);
      const synced = sync();
      if (!state.rows.some(row => row.name === answer.name)) await synced;
      const hasPlace = answer.name && !answer.text.includes(answer.name);
      tell(`${verb} “${answer.text}”${hasPlace ? ` in ${answer.name}` : ""}.`, back);
      if (!answer.name) return;
      update({ screen: "photos" });
      await open(answer.name);
      revealBox(answer.box, false);
    })
    .catch(refusal => (refusal.isFailure ? complain : caution)(`Nothing was ${way}ne: ${refusal.message}.`));
}

export const undo = () => move("undo", "Undid", REDO);
export const redo = () => move("redo", "Redid", UNDO);

export const takeBack = id => takeAndTell(stepHere({ kind: "take-back", step: id }));

function onSelected(kind) {
  const cracks = state.selected;
  selectNothing();
  return cracks.length && takeAndTell(stepHere({ kind, cracks }));
}

export const reject = () => onSelected("reject");
export const join = () => state.selected.length > 1 && onSelected("join");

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
  if (candidate) take(stepHere({ kind: "bring-back", candidate: candidate.index }));
}

export const setElement = (element, [photo, ...others]) =>
  takeAndTell(stepHere({ kind: "element", element, photo, others }));

export async function remove([photo, ...others]) {
  const leaving = new Set([photo, ...others]);
  const next = [...onward(1), ...onward(-1)].find(row => !leaving.has(row.name));
  const removal = takeAndTell(stepHere({ kind: "remove", photo, others }));
  if (next && leaving.has(state.current)) open(next.name);
  await removal;
}

export function typeNote(text) {
  update({ drafts: { ...state.drafts, [state.current]: { id: crypto.randomUUID(), text } } });
}

/** A draft keeps its id, so it is saved once however often this is called; and its text, until it is saved. */
export async function saveNote() {
  const { current, drafts } = state;
  const draft = drafts[current];
  if (!draft?.text.trim() || !state.photo) return false;
  const answer = await take(stepHere({ kind: "note", ...draft }));
  const { [current]: present, ...others } = state.drafts;
  if (answer && present === draft) update({ drafts: others });
  return Boolean(answer);
}

beforeLeaving(async () => {
  const { current } = state;
  if (await saveNote()) tell(`Your note was saved with ${current}.`);
});

let lastSignOff = -Infinity;

/** Only a photo that the user has had before their eyes can be signed off. */
export async function signOff() {
  const { current, photo, picture } = state;
  if (!photo || performance.now() - lastSignOff < LEAST_LOOK_MS) {
    if (lastSignOff < Infinity && photo) caution(`${current} has only just appeared, and is not marked.`);
    return;
  }
  if (picture !== "shown") return caution(`${current} is not on the screen, so it is not marked.`);
  lastSignOff = Infinity;
  saveNote();
  const isSigned = photo.row.reviewed === "yes" || (await take(stepHere({ kind: "reviewed" })));
  lastSignOff = isSigned ? performance.now() : -Infinity;
  if (!isSigned || current !== state.current) return;
  const next = nextToDo();
  if (next) open(next.name);
  else tell(state.rows.some(isToDo) ? "All photos in this list are reviewed." : "All photos are reviewed.");
}
