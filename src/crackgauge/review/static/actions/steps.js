// The user's steps. Each names the photo on which it was made, and is either saved or said to be lost.

import { post } from "../server.js";
import { state, update } from "../store.js";
import { open, showScreen } from "./navigation.js";
import { caution, clearPassing, complain, tell } from "./notices.js";
import { accept, load, revealBox, selectAll } from "./photo.js";
import { Cancelled, inTurn, postAsking } from "./sending.js";
import { sync } from "./sync.js";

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
const UNDO = { label: "Undo", run: undo };
const REDO = { label: "Redo", run: redo };

const waiting = new Set();

export const stepHere = fields => ({
  id: crypto.randomUUID(),
  photo: state.current,
  version: state.photo?.version,
  ...fields,
});

/** Rejects if the step is not saved; it is for the caller to say so. */
export function save(step) {
  clearPassing();
  waiting.add(step);
  return inTurn(async () => {
    const { photo, version } = step;
    const answer = await postAsking("step", step);
    // The steps that wait behind it were made by someone who knew of it.
    for (const later of waiting) {
      if (answer.photo && later.photo === photo && later.version === version) later.version = answer.photo.version;
    }
    show(answer);
    if (answer.crack && answer.name === state.current && !state.tool) selectAll([answer.crack]);
    if (answer.remark) caution(answer.remark);
    return answer;
  }).finally(() => {
    waiting.delete(step);
    sync();
  });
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
    const reason = refusal.isStale ? "the photo has changed meanwhile. It is now shown as it is" : refusal.message;
    const again = refusal.isFailure ? { label: "Try again", run: () => take(step) } : null;
    complain(`Not saved: ${ATTEMPTS[step.kind]} in ${step.photo}, since ${reason}`, again);
    if (refusal.isStale) await load();
    return null;
  }
}

/** For steps whose effect is easily overlooked. */
export async function takeAndTell(step) {
  const answer = await take(step);
  if (answer) tell(`${answer.text}.`, UNDO);
}

export function undo() {
  move("undo", "Undid", REDO).catch(refusal => sayWhyNot("undone", refusal));
}

export function redo() {
  move("redo", "Redid", UNDO).catch(refusal => sayWhyNot("redone", refusal));
}

function sayWhyNot(done, refusal) {
  (refusal.isFailure ? complain : caution)(`Nothing was ${done}: ${refusal.message}.`);
}

/** Goes to the photo of the step, and to its place there. */
async function move(way, verb, back) {
  clearPassing();
  const answer = await inTurn(() => post(`journal/${way}`));
  const { name, text, box } = answer;
  show(answer);
  tell(`${verb} “${text}”${name && !text.includes(name) ? ` in ${name}` : ""}.`, back);
  const synced = sync();
  if (!name) return;
  if (!state.rows.some(row => row.name === name)) await synced; // it has only just come back
  showScreen("photos");
  await open(name);
  revealBox(box, false);
}
