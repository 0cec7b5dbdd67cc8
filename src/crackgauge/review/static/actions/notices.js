// Telling and asking the user, and the dialogs.

import { sentence } from "../format.js";
import { state, update } from "../store.js";

const NEWS_MS = 8000;

export const dismiss = notice => update({ notices: state.notices.filter(each => each !== notice) });

/** News takes the place of earlier news, and fades. `action` is a button: { label, run }. */
export function tell(text, action = null) {
  const notice = { kind: "news", text, action };
  update({ notices: [...state.notices.filter(each => each.kind !== "news"), notice] });
  setTimeout(() => dismiss(notice), NEWS_MS);
}

function keep(notice) {
  const others = state.notices.filter(each => each.text !== notice.text || each.action);
  update({ notices: [...others, notice] });
}

/** Stays until it is closed, or the user goes on to another step. */
export const caution = text => keep({ kind: "caution", text });

/** Stays until it is closed. */
export const complain = (text, action = null) => keep({ kind: "error", text: sentence(text), action });

export const clearPassing = () => update({ notices: state.notices.filter(each => each.kind === "error") });

/** Resolves to one of the choices, or to null if the user cancels. */
export function ask(text, choices) {
  return new Promise(resolve => {
    const answer = choice => {
      update({ question: null });
      resolve(choice);
    };
    update({ question: { text, choices, answer } });
  });
}

export const openDialog = name => update({ dialogs: [...new Set([...state.dialogs, name])] });

export const closeDialog = name => update({ dialogs: state.dialogs.filter(each => each !== name) });
