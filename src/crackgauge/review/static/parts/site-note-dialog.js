// A note, or a width that was read on site, at one place on a crack.

import { save, stepHere } from "../actions/steps.js";
import { state } from "../store.js";
import { html, useState } from "../ui.js";
import { Dialog, useAttempt } from "./common.js";

export function SiteNoteDialog({ onClose }) {
  const [{ crack, ...step }, setStep] = useState(() => stepHere({ kind: "note-at", at: state.spot.at, crack: state.selected[0] }));
  const { attempt, isBusy, error } = useAttempt();
  const field = name => ({ autocomplete: "off", onInput: ({ target }) => setStep({ ...step, crack, [name]: target.value }) });
  const example = state.survey.settings.units === "in" ? "0.016 in" : "0.35 mm";
  return html`
    <${Dialog} title="At the ring on crack ${crack}" kind="aside" closing="Cancel" onClose=${onClose}
      onSubmit=${() => attempt(() => save(step).then(onClose))} buttons=${html`<button class="main" disabled=${isBusy}>Save</button>`}>
      <label>Width read on site <input placeholder="such as ${example}" maxlength="40" ...${field("reading")} /></label>
      <label>Note <input maxlength="5000" ...${field("text")} /></label>
      <small>The report shows a reading beside the width that was measured at this place.</small>
      ${error}
    <//>`;
}
