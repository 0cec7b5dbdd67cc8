// What the colours and lines on the photo mean. It lists only the kinds of line that this photo has.

import { state, update } from "../store.js";
import { html } from "../ui.js";
import { STYLES } from "../viewer/shapes.js";

export function Legend({ photo }) {
  const present = {
    candidate: photo.candidates.length,
    rejected: photo.rejected.length,
    excluded: photo.excluded.length,
    ignored: photo.ignored.length,
    mapArea: photo.map_areas.length,
  };
  const widths = state.survey.width_classes[photo.row.unit].map(({ label, colour }) => ({ label, color: colour }));
  const lines = [...widths, ...Object.keys(present).filter(name => present[name]).map(name => STYLES[name])];
  return html`
    <div class="legend">
      <button class="plain" aria-expanded=${state.showLegend} onClick=${() => update({ showLegend: !state.showLegend })}>
        Legend ${state.showLegend ? "‹" : "›"}
      </button>
      ${state.showLegend && html`
        ${lines.map(({ label, color, dashArray }) => html`
          <p><svg><path d="M1 6H17" stroke=${color} stroke-dasharray=${dashArray} /></svg>${label}</p>`)}
        <p><svg><circle cx="9" cy="6" r="5" /></svg>Widest place</p>`}
    </div>`;
}
