// The card of what is selected: one crack, several, or a candidate.

import { bringBack, ignoreWidth, join, reject, split } from "../actions/correcting.js";
import { openDialog } from "../actions/notices.js";
import { selectedCracks } from "../actions/photo.js";
import { displayOf } from "../format.js";
import { state } from "../store.js";
import { html, useLayoutEffect } from "../ui.js";
import { Facts } from "./common.js";
import { factsOf, widthWithInterval } from "./cracks.js";

export function Selection() {
  const cracks = selectedCracks();
  useLayoutEffect(() => {
    const isTicking = document.querySelector("#cracks label:hover"); // the next box must stay where it is
    if (!isTicking) document.querySelector("#selection .buttons")?.scrollIntoView({ block: "nearest" });
  }, [state.selected, state.candidate]);
  const show = displayOf(state.survey, state.photo.row.unit);
  if (state.candidate) return html`<${Candidate} ...${state.candidate} />`;
  if (cracks.length > 1) return html`<${SeveralCracks} cracks=${cracks} show=${show} />`;
  return cracks.length > 0 && html`<${OneCrack} crack=${cracks[0]} show=${show} />`;
}

function Candidate({ chance }) {
  const odds = chance === null ? "" : `, with a chance of ${Math.round(100 * chance)} %`;
  return html`
    <section id="selection">
      <h3>A candidate</h3>
      <p>The detector set it aside${odds}. It is not counted.</p>
      <div class="buttons"><button onClick=${bringBack}>Count it as a crack</button></div>
    </section>`;
}

function SeveralCracks({ cracks, show }) {
  const length = cracks.reduce((sum, crack) => sum + crack.length, 0);
  return html`
    <section id="selection">
      <h3>${cracks.length} cracks</h3>
      <p>Up to ${show.width(cracks[0].max_width)} wide, and ${show.length(length)} long together.</p>
      <div class="buttons">
        <button title="X" onClick=${reject}>Not cracks</button>
        <button title="M" onClick=${join}>Join into one</button>
      </div>
    </section>`;
}

function OneCrack({ crack, show }) {
  const { spot, photo } = state;
  const notes = photo.site_notes.filter(note => note.crack === crack.id);
  // The plots are the server's own SVG, and hold numbers alone.
  const plot = svg => html`<div class="plot" dangerouslySetInnerHTML=${{ __html: svg ?? "" }}></div>`;
  return html`
    <section id="selection">
      <div class="line"><h3>Crack ${crack.id}</h3><button title="X" onClick=${reject}>Not a crack</button></div>
      <${Facts} facts=${[...factsOf(crack, show), ...notes.map(note => ["On site", siteText(note, show)])]} />
      <p id="spot">At the red ring: ${spot && widthWithInterval(show, spot.width, spot.interval)}</p>
      <div class="buttons">
        <button title="N" disabled=${!spot} onClick=${() => openDialog("site-note")}>Note or reading</button>
        <button title="P" disabled=${!spot} onClick=${split}>Split here</button>
        <button title="W" disabled=${!spot} onClick=${ignoreWidth}>Set this width aside</button>
      </div>
      <div class="plots">${plot(spot?.plot)}${plot(spot?.profile)}</div>
    </section>`;
}

function siteText({ reading_mm, width, text }, show) {
  const measured = width === null ? "" : `, ${show.width(width)} measured`;
  const reading = reading_mm && `${displayOf(state.survey).exact(reading_mm, 3)} read${measured}`;
  return [reading, text].filter(Boolean).join("; ");
}
