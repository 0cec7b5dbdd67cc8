// The open photo with its tools.

import { listenFor } from "../actions/keys.js";
import { onward, readAhead, stepPhoto } from "../actions/navigation.js";
import { selectAt, selectCandidate, selectNothing, selectedCracks, toggle } from "../actions/photo.js";
import { signOff } from "../actions/signing-off.js";
import { TOOLS, canFinish, chooseTool, finishSketch, setSketch } from "../actions/tools.js";
import { displayOf, sentence } from "../format.js";
import { address, get } from "../server.js";
import { state, update } from "../store.js";
import { classes, html, useLayoutEffect, useState } from "../ui.js";
import * as shapes from "../viewer/shapes.js";
import { collectPoints } from "../viewer/sketching.js";
import { useShapes, useViewer } from "../viewer/viewer.js";
import { Empty } from "./common.js";
import { summaryOf } from "./photo-list.js";
import { Legend, ViewButtons, widthKeys } from "./viewing.js";

const PAN_STEP = 120; // pixels of the screen, for an arrow key

const isPictureFine = () => ["loading", "shown"].includes(state.picture);

export function Stage({ row }) {
  const [viewer, element] = useViewer();
  const { photo, picture, tool } = state;
  const trouble = row && row.state !== "ok" ? summaryOf(row) : !isPictureFine() && picture;
  usePicture(viewer);
  useMarks(viewer);
  return html`
    <main>
      <${Toolbar} viewer=${viewer} />
      <div class=${classes({ canvas: true, pointing: tool })} data-shown=${picture === "shown" ? state.current : null}>
        <div id="viewer" ref=${element}></div>
        ${photo && state.showCracks && !tool && html`<${Legend} keys=${legendOf(photo)} />`}
        ${viewer && tool && html`<${Sketching} key=${tool} viewer=${viewer} tool=${TOOLS[tool]} />`}
        ${trouble && html`<${Empty} title=${state.current}><p>${sentence(trouble)}</p><//>`}
      </div>
      <${Pager} row=${row} />
    </main>`;
}

/** The store learns when the picture is on the screen, since only then may it be signed off. */
function usePicture(viewer) {
  const { photo, reveal } = state;
  const query = photo && { name: photo.row.name, of: photo.sha256 };
  const tiles = photo && isPictureFine() && address("tile", query);
  useLayoutEffect(() => {
    if (!viewer || !tiles) return;
    let isOpen = true;
    const layer = viewer.showTiles(tiles, photo.row.size);
    const onLoad = () => {
      update({ picture: "shown" });
      readAhead();
    };
    layer.once("load", onLoad).once("tileerror", async () => {
      layer.off("load", onLoad);
      const reason = await get("tile", { ...query, level: 0, column: 0, row: 0 }).catch(refusal => refusal.message);
      if (isOpen && state.picture === "loading") update({ picture: reason ?? "the picture did not come" });
    });
    return () => {
      isOpen = false;
      viewer.clear();
    };
  }, [viewer, tiles]);
  useLayoutEffect(() => void (state.offline || viewer?.retry()), [state.offline]);
  useLayoutEffect(() => void (reveal && viewer?.reveal(reveal.points, reveal.zoom)), [viewer, reveal]);
}

function useMarks(viewer) {
  const { survey, selected, candidate, spot } = state;
  const photo = state.showCracks && state.photo;
  const unit = photo?.row?.unit;
  const widthClasses = survey.width_classes[unit];
  const look = JSON.stringify([widthClasses, survey.displays]);
  const onCrack = (crack, point, event) =>
    event.shiftKey || event.ctrlKey || event.metaKey ? toggle(crack.id) : selectAt(crack.id, point);

  useShapes(viewer, () => photo && shapes.candidates(photo.candidates, candidate, selectCandidate), [photo, candidate]);
  useShapes(viewer, () => photo && [
    ...shapes.corrections(photo, displayOf(survey)),
    ...(photo.scale ? shapes.reference(photo.scale, displayOf(survey)) : []),
    ...shapes.outlines(photo.cracks, widthClasses, onCrack),
    ...shapes.widestPlaces(photo.cracks, photo.row.size, displayOf(survey, unit), onCrack),
  ], [photo, look]);
  useShapes(viewer, () => photo && shapes.highlights(selectedCracks()), [photo, look, selected]);
  useShapes(viewer, () => photo && spot && shapes.spot(spot), [photo, spot]);
  useLayoutEffect(() => void viewer?.map.on("click", selectNothing), [viewer]);
}

/** Only the kinds of line that the photo has. */
function legendOf({ row, cracks, candidates, rejected, excluded, ignored, map_areas }) {
  const lines = { candidate: candidates, rejected, excluded, ignored, mapArea: map_areas };
  const present = Object.keys(lines).filter(name => lines[name].length);
  return [...widthKeys(cracks, row.unit), ...present.map(name => shapes.STYLES[name])];
}

function Sketching({ viewer, tool }) {
  const [pointer, hover] = useState(null);
  const finish = () => finishSketch(viewer.magnification);
  useLayoutEffect(() => collectPoints(viewer, tool, { points: () => state.sketch, set: setSketch, hover, finish }), []);
  useLayoutEffect(() => listenFor(() => ({
    enter: finish,
    arrowleft: () => viewer.panBy(-PAN_STEP, 0),
    arrowright: () => viewer.panBy(PAN_STEP, 0),
    arrowup: () => viewer.panBy(0, -PAN_STEP),
    arrowdown: () => viewer.panBy(0, PAN_STEP),
  })), []);
  useShapes(viewer, () => shapes.sketch(tool, state.sketch, pointer), [state.sketch, pointer]);
  return html`
    <div class="hint">
      <span>${tool.hint}</span>
      ${tool.least && html`
        <button class="main" title="Enter" disabled=${!canFinish()} onClick=${finish}>Finish</button>`}
      <button title="Esc" onClick=${() => chooseTool()}>Cancel</button>
    </div>`;
}

function Toolbar({ viewer }) {
  const button = (name, label, key) => html`
    <button title=${key} aria-pressed=${state.tool === name} disabled=${!state.photo}
      onClick=${() => chooseTool(name)}>${label}</button>`;
  return html`
    <div class="bar" role="toolbar">
      ${button(null, "Select", "Esc")}
      ${Object.entries(TOOLS).map(([name, tool]) => button(name, tool.label, tool.key.toUpperCase()))}
      <span class="gap"></span>
      <${ViewButtons} viewer=${viewer} />
    </div>`;
}

function Pager({ row }) {
  const [before, after] = [onward(-1).length, onward(1).length];
  const isReviewed = row?.reviewed === "yes";
  return html`
    <div class="bar pager">
      <button title="↑" data-repeats disabled=${!before} onClick=${() => stepPhoto(-1)}>Previous</button>
      <span>${before + 1} of ${before + 1 + after}</span>
      <button title="↓" data-repeats disabled=${!after} onClick=${() => stepPhoto(1)}>Next</button>
      <span class="gap"></span>
      <button id="sign-off" class=${isReviewed ? "done" : "main"} title="R" disabled=${!state.photo} onClick=${signOff}>
        ${isReviewed ? "Reviewed ✓" : "Mark as reviewed"}
      </button>
    </div>`;
}
