// The bar at the top.

import { addChosen } from "../actions/adding.js";
import { openDialog } from "../actions/notices.js";
import { redoAny, undoAny } from "../actions/tools.js";
import { state } from "../store.js";
import { classes, html, useRef } from "../ui.js";
import { hasFaults, summaryOf } from "./added-dialog.js";

export function Header() {
  const { survey, journal, tool, rows } = state;
  return html`
    <header>
      <b class="project" title=${survey.folder}>${survey.settings.project || "crackgauge"}</b>
      <${AddButtons} />
      <${Progress} />
      <span class="gap"></span>
      <button title=${tool ? "Ctrl+Z" : `Ctrl+Z: ${journal.undo ?? "nothing"}`} disabled=${!journal.undo && !tool} onClick=${undoAny}>Undo</button>
      <button title="Ctrl+Shift+Z: ${journal.redo ?? "nothing"}" disabled=${!journal.redo || tool} onClick=${redoAny}>Redo</button>
      <button onClick=${() => openDialog("settings")}>Settings</button>
      <button title="?" onClick=${() => openDialog("help")}>Help</button>
      <button class="main" disabled=${!rows.length} onClick=${() => openDialog("export")}>Export</button>
    </header>`;
}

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

function Progress() {
  const { copying, inspecting, rows, added } = state;
  const left = rows.filter(row => row.state === "waiting").length;
  const bar = (text, done, all) => html`
    <span id="progress" role="status">
      ${all ? html`<progress key="counted" value=${done} max=${all} />` : html`<progress key="open" />`} ${text}
    </span>`;
  if (copying) return bar(`Copied ${copying.done} of ${copying.all}`, copying.done, copying.all);
  if (inspecting && left) return bar(`Inspecting: ${left} to go`, inspecting - left, inspecting);
  if (inspecting) return bar("Inspecting…");
  return Object.keys(added).length > 0 && html`
    <button id="added" class=${classes({ plain: true, error: hasFaults(added) })} title="What became of the files"
      onClick=${() => openDialog("added")}>${summaryOf(added)}</button>`;
}
