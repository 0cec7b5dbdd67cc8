// The buttons that add files, and the line that says how that is going.

import { addChosen } from "../actions/adding.js";
import { openDialog } from "../actions/notices.js";
import { state } from "../store.js";
import { classes, html, useRef } from "../ui.js";
import { hasFaults, summaryOf } from "./added-dialog.js";

export function AddButtons() {
  return html`<${FileButton} text="Add photos" /><${FileButton} text="Add a folder" webkitdirectory />`;
}

function FileButton({ text, ...attributes }) {
  const input = useRef();
  const onChange = ({ target }) => {
    addChosen(target.files);
    target.value = "";
  };
  return html`
    <button onClick=${() => input.current.click()}>${text}</button>
    <input ref=${input} type="file" multiple hidden ...${attributes} onChange=${onChange} />`;
}

export function Progress() {
  const { copying, inspecting, rows, added } = state;
  const left = rows.filter(row => row.state === "waiting").length;
  const bar = (text, done, all) => html`
    <span id="progress" role="status">
      ${all ? html`<progress key="counted" value=${done} max=${all} />` : html`<progress key="open" />`} ${text}
    </span>`;
  if (copying) return bar(`Copied ${copying.done} of ${copying.all}`, copying.done, copying.all);
  if (inspecting && left) return bar(`Inspecting: ${left} to go`, Math.max(inspecting - left, 0), inspecting);
  if (inspecting) return bar("Inspecting…");
  return Object.keys(added).length > 0 && html`
    <button id="added" class=${classes({ plain: true, error: hasFaults(added) })} title="What became of the files"
      onClick=${() => openDialog("added")}>${summaryOf(added)}</button>`;
}
