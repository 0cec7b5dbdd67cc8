// A note, or a width that was read on site, at one place on a crack.

import { save, stepHere } from "../actions/steps.js";
import { state } from "../store.js";
import { html, useState } from "../ui.js";
import { Dialog, useAttempt } from "./common.js";

export function SiteNoteDialog({ onClose }) {
  const [crack] = useState(state.selected[0]);
  const [step, setStep] = useState(() => stepHere({ kind: "note-at", at: state.spot.at }));
  const { attempt, isBusy, error } = useAttempt("The note was not saved");
  const typing = name => ({ target }) => setStep({ ...step, [name]: target.value });
  const example = state.survey.settings.units === "in" ? "0.016 in" : "0.35 mm";
  return html`
    <${Dialog} title="At the ring on crack ${crack}" kind="aside" closing="Cancel" onClose=${onClose}
      buttons=${html`<button class="main" disabled=${isBusy}>Save</button>`}
      onSubmit=${() => attempt(() => save(step).then(onClose))}>
      <label>Width read on site
        <input placeholder="such as ${example}" maxlength="40" onInput=${typing("reading")} />
      </label>
      <label>Note <input maxlength="5000" onInput=${typing("text")} /></label>
      <small>The report shows a reading beside the width that was measured at this place.</small>
      ${error}
    <//>`;
}
