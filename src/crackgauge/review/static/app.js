// The page. It is drawn anew from the store after every change.

import { addDropped } from "./actions/adding.js";
import { guardAgainstSlips } from "./actions/guards.js";
import { listenToKeys } from "./actions/keys.js";
import { keepInStep } from "./actions/sync.js";
import { AddButtons, Progress } from "./parts/adding.js";
import { Empty } from "./parts/common.js";
import { Comparison } from "./parts/comparison.js";
import { Dialogs } from "./parts/dialogs.js";
import { Header } from "./parts/header.js";
import { Maps } from "./parts/maps.js";
import { Notices, Offline } from "./parts/notices.js";
import { Panel } from "./parts/panel.js";
import { PhotoList } from "./parts/photo-list.js";
import { Stage } from "./parts/stage.js";
import { onChange, state, update } from "./store.js";
import { classes, html, render, useState } from "./ui.js";

const SCREENS = { photos: Photos, maps: Maps, comparison: Comparison };

function App() {
  const [isDropping, setDropping] = useState(false);
  const dragging = isOver => event => {
    event.preventDefault();
    setDropping(isOver && event.dataTransfer.types.includes("Files"));
    if (event.type === "drop") addDropped(event.dataTransfer);
  };
  return html`
    <div id="app" class=${classes({ dropping: isDropping, busy: state.saving && !state.question })}
      onDragOver=${dragging(true)} onDragLeave=${dragging(false)} onDrop=${dragging(false)}>
      <${Offline} />
      ${state.survey && html`
        <${Header} />
        <${state.rows.length ? SCREENS[state.screen] : Welcome} />
        <${Dialogs} />`}
      <${Notices} />
    </div>`;
}

function Welcome() {
  return html`
    <div class="screen">
      <${Empty} title="Drop photos here">
        <p>Or videos, or whole folders, which become the report's elements. All stays on this computer.</p>
        <div class="buttons"><${AddButtons} /></div>
        <${Progress} />
      <//>
    </div>`;
}

function Photos() {
  const row = state.rows.find(each => each.name === state.current);
  return html`
    <div class="screen columns" onpointerdown=${begin} onwheel=${begin}>
      <${PhotoList} />
      <${Stage} row=${row} />
      ${row ? html`<${Panel} row=${row} />` : html`<aside />`}
    </div>`;
}

const begin = () => update({ hasBegun: true });

onChange(() => {
  document.title = [state.survey?.settings.project, "crackgauge review"].filter(Boolean).join(" – ");
  render(html`<${App} />`, document.body);
});
addEventListener("keydown", () => state.photo && !state.dialogs.length && begin());
guardAgainstSlips();
listenToKeys();
keepInStep();
