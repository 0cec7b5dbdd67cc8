// Changes go to the server one at a time, in the order in which they were made.

import { post } from "../server.js";
import { state, update } from "../store.js";
import { ask } from "./notices.js";

export class Cancelled extends Error {}

let queue = Promise.resolve();

export function inTurn(work) {
  update({ saving: state.saving + 1 });
  const done = queue.then(work).finally(() => update({ saving: state.saving - 1 }));
  queue = done.catch(() => {});
  return done;
}

/** Puts each of the server's questions to the user. */
export async function postAsking(path, body, answers = {}) {
  try {
    return await post(path, { ...body, answers });
  } catch (refusal) {
    if (!refusal.choices) throw refusal;
    const choice = await ask(refusal.message, refusal.choices);
    if (choice === null) throw new Cancelled();
    return postAsking(path, body, { ...answers, [refusal.message]: choice });
  }
}
