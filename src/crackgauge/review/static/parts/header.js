// The bar at the top.

import { openDialog } from "../actions/notices.js";
import { redoAny, undoAny } from "../actions/tools.js";
import { state } from "../store.js";
import { html } from "../ui.js";
import { AddButtons } from "./adding.js";

export function Header() {
  const { survey, journal, tool, rows } = state;
  return html`
    <header>
      <b class="project" title=${survey.folder}>${survey.settings.project || "crackgauge"}</b>
      <${AddButtons} />
      <span class="gap"></span>
      <button title=${tool ? "Ctrl+Z" : `Ctrl+Z: ${journal.undo ?? "nothing"}`} disabled=${!journal.undo && !tool} onClick=${undoAny}>Undo</button>
      <button title="Ctrl+Shift+Z: ${journal.redo ?? "nothing"}" disabled=${!journal.redo || tool} onClick=${redoAny}>Redo</button>
      <button onClick=${() => openDialog("settings")}>Settings</button>
      <button title="?" onClick=${() => openDialog("help")}>Help</button>
      <button class="main" disabled=${!rows.length} onClick=${() => openDialog("export")}>Export</button>
    </header>`;
}
