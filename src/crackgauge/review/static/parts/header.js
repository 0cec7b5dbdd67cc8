// The bar at the top.

import { showScreen } from "../actions/navigation.js";
import { openDialog } from "../actions/notices.js";
import { redoAny, undoAny } from "../actions/tools.js";
import { state } from "../store.js";
import { html } from "../ui.js";
import { AddButtons } from "./adding.js";

const SCREENS = { photos: "Photos", maps: "Maps", comparison: "Compare" };

export function Header() {
  const { survey, tool, rows } = state;
  const { undo, redo } = tool ? { undo: "The last point" } : state.journal;
  const tab = ([screen, label]) => html`
    <button role="tab" aria-selected=${screen === state.screen} disabled=${!rows.length}
      onClick=${() => showScreen(screen)}>${label}</button>`;
  return html`
    <header>
      <b class="project" title=${survey.folder}>${survey.settings.project || "crackgauge"}</b>
      <div class="tabs" role="tablist">${Object.entries(SCREENS).map(tab)}</div>
      <${AddButtons} />
      <span class="gap"></span>
      <button title="${undo ?? "Nothing"} (Ctrl+Z)" disabled=${!undo} onClick=${undoAny}>Undo</button>
      <button title="${redo ?? "Nothing"} (Ctrl+Shift+Z)" disabled=${!redo} onClick=${redoAny}>Redo</button>
      <button onClick=${() => openDialog("settings")}>Settings</button>
      <button title="?" onClick=${() => openDialog("help")}>Help</button>
      <button class="main" disabled=${!rows.length} onClick=${() => openDialog("export")}>Export</button>
    </header>`;
}
