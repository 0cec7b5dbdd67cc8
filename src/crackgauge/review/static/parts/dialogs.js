// The open dialogs, one above the other, and the small ones among them.

import { removeAll, setElement } from "../actions/correcting.js";
import { closeDialog } from "../actions/notices.js";
import { counted } from "../format.js";
import { matching } from "../listing.js";
import { state } from "../store.js";
import { html, useState } from "../ui.js";
import { AddedDialog } from "./added-dialog.js";
import { Dialog, Facts } from "./common.js";
import { ExportDialog } from "./export-dialog.js";
import { ElementInput } from "./panel.js";
import { ScaleDialog } from "./scale-dialog.js";
import { SettingsDialog } from "./settings-dialog.js";
import { SiteNoteDialog } from "./site-note-dialog.js";

const KEYS = [
  ["↓ ↑ or J K", "Next and previous photo"],
  ["R", "Mark as reviewed, and go to the next photo to do"],
  ["/", "Search by name"],
  ["→ ←", "Next and previous crack"],
  ["Shift+click", "Select several cracks"],
  ["X or Delete", "Not a crack"],
  ["M, P", "Join the selected cracks; split at the red ring"],
  ["N, W", "Note or reading at the ring; set its width aside"],
  ["S, C", "Scale by a length, by four corners"],
  ["D, E", "Draw a crack, exclude an area; Enter finishes"],
  ["Space, arrows", "Move the photo while drawing"],
  ["H, F, + −", "Hide the marks, fit the photo, zoom"],
  ["Ctrl+Z", "Undo the last step, or the last point of a line"],
  ["Ctrl+Shift+Z", "Redo"],
];

const DIALOGS = {
  added: AddedDialog,
  export: ExportDialog,
  help: HelpDialog,
  listed: ListedDialog,
  scale: ScaleDialog,
  settings: SettingsDialog,
  "site-note": SiteNoteDialog,
};

export function Dialogs() {
  const { dialogs, question } = state;
  return html`
    ${dialogs.map(name => html`<${DIALOGS[name]} key=${name} onClose=${() => closeDialog(name)} />`)}
    ${question && html`<${Question} key=${question.text} ...${question} />`}`;
}

function Question({ text, choices, answer }) {
  const buttons = choices.map((choice, index) => html`
    <button class=${index ? "" : "main"} value=${choice}>${choice}</button>`);
  return html`
    <${Dialog} title="Please check" kind="question" closing="Cancel" buttons=${buttons}
      onClose=${() => answer(null)} onSubmit=${button => answer(button.value)}>
      <p>${text}</p>
    <//>`;
}

function HelpDialog({ onClose }) {
  return html`
    <${Dialog} title="How a review goes" onClose=${onClose}>
      <ol>
        <li>Add the photos, and choose the standard under Settings.</li>
        <li>In each photo, set the scale, reject what is no crack and draw what was missed.</li>
        <li>Mark it as reviewed. When all are, export the report.</li>
      </ol>
      <${Facts} facts=${KEYS} />
    <//>`;
}

function ListedDialog({ onClose }) {
  const [names] = useState(() => state.rows.filter(matching(state.filter)).map(row => row.name));
  const [element, type] = useState("");
  const closing = action => () => {
    action();
    onClose();
  };
  const buttons = html`
    <button type="button" onClick=${closing(() => removeAll(names))}>Remove from the survey</button>
    <button class="main">Set element</button>`;
  return html`
    <${Dialog} title="${counted(names.length, "photo")} in the list" closing="Cancel" buttons=${buttons}
      onClose=${onClose} onSubmit=${closing(() => setElement(element, names))}>
      <label>Element <${ElementInput} required onInput=${({ target }) => type(target.value)} /></label>
    <//>`;
}
