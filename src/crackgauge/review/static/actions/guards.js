// Against slips: a double click, leaving while work is unsaved, and a fault that nobody would hear of.

import { state } from "../store.js";
import { complain } from "./notices.js";

/** A double click's second half would act on whatever the first has put there. Buttons that repeat are marked. */
function swallowSecondClick(event) {
  const button = event.target.closest("button");
  if (event.detail > 1 && button && !("repeats" in button.dataset)) {
    event.preventDefault();
    event.stopPropagation();
  }
}

/** Or else Space and Enter, which move the photo and end a line, would press it again. */
function releaseClickedButton({ detail, target }) {
  if (detail && !target.closest("dialog")) target.closest("button")?.blur();
}

function warnOfUnsavedWork(event) {
  const canBeTriedAgain = state.notices.some(notice => notice.kind === "error" && notice.action);
  if (state.copying || state.saving || state.sketch.length || canBeTriedAgain) event.preventDefault();
}

export function guardAgainstSlips() {
  addEventListener("click", swallowSecondClick, { capture: true });
  addEventListener("click", releaseClickedButton, { capture: true });
  addEventListener("beforeunload", warnOfUnsavedWork);
  addEventListener("unhandledrejection", ({ reason }) => complain(reason.message));
}
