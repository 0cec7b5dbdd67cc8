// Marking a photo as reviewed. Only one that the user has had before their eyes can be.

import { isToDo } from "../listing.js";
import { state } from "../store.js";
import { nextToDo, open } from "./navigation.js";
import { saveNote } from "./notes.js";
import { caution, tell } from "./notices.js";
import { stepHere, take } from "./steps.js";

const LEAST_LOOK_MS = 500; // between two sign-offs; a second one that comes sooner is a slip of the finger

let isSigning = false;
let lastSigned = -Infinity;

export async function signOff() {
  const { current, photo, picture } = state;
  if (isSigning) return;
  if (!photo || picture !== "shown") return caution(`${current} is not on the screen, so it is not marked.`);
  if (photo.row.reviewed === "yes") return goOn();
  if (performance.now() - lastSigned < LEAST_LOOK_MS) {
    return caution(`${current} has only just appeared, so it is not marked.`);
  }
  isSigning = true;
  saveNote();
  const answer = await take(stepHere({ kind: "reviewed" }));
  isSigning = false;
  if (answer && current === state.current) goOn();
}

function goOn() {
  const next = nextToDo();
  lastSigned = performance.now();
  if (next) open(next.name);
  else tell(state.rows.some(isToDo) ? "All photos in this list are reviewed." : "All photos are reviewed.");
}
