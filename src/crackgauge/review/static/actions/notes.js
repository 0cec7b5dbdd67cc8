// The note on a photo. What is typed belongs to that photo, and is saved there when the user goes on.

import { state, update } from "../store.js";
import { beforeLeaving } from "./navigation.js";
import { tell } from "./notices.js";
import { stepHere, take } from "./steps.js";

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
