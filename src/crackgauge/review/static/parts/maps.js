// The screen of crack maps: the surfaces, one of them stitched, and its cracks counted once.

import { goToPhoto, loadMap, showMap, surfacesOf } from "../actions/maps.js";
import { counted, displayOf, sentence } from "../format.js";
import { address } from "../server.js";
import { state, update } from "../store.js";
import { html, useLayoutEffect, useState } from "../ui.js";
import * as shapes from "../viewer/shapes.js";
import { useShapes, useViewer } from "../viewer/viewer.js";
import { Empty, Facts, Link, PhotoName, Warnings } from "./common.js";
import { CrackList, factsOf } from "./cracks.js";
import { Legend, ViewButtons, widthKeys } from "./viewing.js";

export function Maps() {
  const surfaces = surfacesOf(state.rows);
  const number = surfaces.findIndex(each => each.name === state.surface) + 1;
  useLayoutEffect(() => {
    if (number) loadMap();
    else if (surfaces.length) showMap(surfaces[0].name);
  }, [state.surface, state.revision]);
  if (!surfaces.length) {
    const why = state.survey.settings.join
      ? "Photos of one element that overlap are joined to one map, as are the frames of a video."
      : "Joining overlapping photos is switched off under Settings.";
    return html`<div class="screen"><${Empty} title="No photos are joined"><p>${why}</p><//></div>`;
  }
  const line = ({ name, rows }, index) => html`
    <button key=${name} aria-current=${name === state.surface} onClick=${() => showMap(name)}>
      <b>Map ${index + 1}${rows[0].element && `: ${rows[0].element}`}</b>
      <small>${rows.length} ${rows[0].video ? `frames of ${rows[0].video}` : `photos from ${name}`}</small>
    </button>`;
  return html`
    <div class="screen columns">
      <nav aria-label="Maps"><div class="rows">${surfaces.map(line)}</div></nav>
      ${number > 0 && html`<${CrackMap} key=${state.surface} number=${number} />`}
    </div>`;
}

function CrackMap({ number }) {
  const [viewer, element] = useViewer();
  const [pointedAt, pointAt] = useState(null);
  const { survey, showCracks } = state;
  const map = state.map?.cracks && state.map;
  const crack = map?.cracks.find(each => each.id === state.mapCrack);
  const select = ({ id }) => update({ mapCrack: id });
  const goTo = id => {
    select({ id });
    viewer.reveal(shapes.pointsOf(map.cracks.find(each => each.id === id)), true);
  };

  useLayoutEffect(() => {
    if (viewer && map) viewer.showImage(address("map-picture", { surface: map.surface, of: map.picture }), map.size);
  }, [viewer, map?.picture]);
  useShapes(viewer, () => map && showCracks && shapes.frames(map.photos, pointedAt), [map, showCracks, pointedAt]);
  useShapes(viewer, () => map && showCracks && [
    ...shapes.outlines(map.cracks, survey.width_classes[map.unit], select),
    ...shapes.widestPlaces(map.cracks, map.size, displayOf(survey, map.unit), select),
    ...shapes.highlights(crack ? [crack] : []),
  ], [map, showCracks, crack]);

  return html`
    <main>
      <div class="bar" role="toolbar"><span class="gap"></span><${ViewButtons} viewer=${viewer} /></div>
      <div class="canvas">
        <div id="viewer" ref=${element}></div>
        ${map && showCracks && html`<${Legend} keys=${[...widthKeys(map.cracks, map.unit), shapes.STYLES.frame]} />`}
        ${!map && html`<${Empty} title=${state.map ? sentence(state.map.trouble) : "Drawing the map…"} />`}
      </div>
    </main>
    <aside aria-label="This map">
      <h2>Map ${number}</h2>
      ${map && html`<${MapPanel} map=${map} crack=${crack} onPick=${goTo} onPoint=${pointAt} />`}
    </aside>`;
}

function MapPanel({ map, crack, onPick, onPoint }) {
  const show = displayOf(state.survey, map.unit);
  const link = (name, crackThere) => html`
    <li key=${name} onpointerenter=${() => onPoint(name)} onpointerleave=${() => onPoint(null)}>
      <${Link} onClick=${() => goToPhoto(name, crackThere)}><${PhotoName} name=${name} /><//>
      ${crackThere && name === crack.widest_in && html` <small>has its widest place</small>`}
    </li>`;
  return html`
    <${MapFacts} map=${map} show=${show} />
    <${CrackList} cracks=${map.cracks} show=${show} selected=${crack ? [crack.id] : []} onPick=${onPick} />
    ${crack && html`
      <section id="selection">
        <h3>Crack ${crack.id} of the map</h3>
        <${Facts} facts=${factsOf(crack, show)} />
        <small>To correct it, open a photo that shows it:</small>
        <ul>${Object.entries(crack.photos).map(([name, there]) => link(name, there))}</ul>
      </section>`}
    <section>
      <h3>${counted(map.photos.length, "photo")}</h3>
      <ul>${map.photos.map(({ name }) => link(name))}</ul>
    </section>`;
}

function MapFacts({ map, show }) {
  const warnings = [
    map.unit === "px" && "No scale. Set one in any of its photos, and it holds for all.",
    map.doubted.length && `The scale of ${map.doubted.join(", ")} contradicts the others, and is not used.`,
    map.visits.length > 1 && `Its photos are of several visits (${map.visits.join(", ")}). Compare those instead.`,
  ];
  const count = map.cracks.filter(crack => crack.counted).length;
  return html`
    <p id="totals">${counted(count, "crack")}, ${show.length(map.length)} long in all. Each stretch counts once.</p>
    ${map.scale_from && html`<p>The scale comes from ${map.scale_from}.</p>`}
    <${Warnings} texts=${warnings} />`;
}
