// What goes with any viewer: the legend, and the buttons that change the view.

import { listenFor } from "../actions/keys.js";
import { state, update } from "../store.js";
import { html, useLayoutEffect } from "../ui.js";

/** Up to the class of the widest crack, which comes first. */
export function widthKeys([widest], unit) {
  if (!widest) return [];
  const used = state.survey.width_classes[unit].filter(each => each.from <= widest.max_width);
  return [...used.map(({ label, colour }) => ({ label, color: colour })), { label: "Widest place", isRing: true }];
}

/** Each key has a `label`, and the style of its line. */
export function Legend({ keys }) {
  const { showLegend } = state;
  const line = ({ label, color, dashArray, isRing }) => html`
    <p>
      <svg>
        ${isRing && html`<circle cx="9" cy="6" r="5" />`}
        ${!isRing && html`<path d="M1 6H17" stroke=${color} stroke-dasharray=${dashArray} />`}
      </svg>
      ${label}
    </p>`;
  return keys.length > 0 && html`
    <div class="legend">
      <button class="plain" aria-expanded=${showLegend} onClick=${() => update({ showLegend: !showLegend })}>
        Legend ${showLegend ? "‹" : "›"}
      </button>
      ${showLegend && keys.map(line)}
    </div>`;
}

export function ViewButtons({ viewer }) {
  const toggle = () => update({ showCracks: !state.showCracks });
  const keys = { h: toggle, f: () => viewer.fit(), "+": () => viewer.zoomBy(1), "-": () => viewer.zoomBy(-1) };
  useLayoutEffect(() => listenFor(() => keys), [viewer]);
  return html`
    <label title="H"><input type="checkbox" checked=${state.showCracks} onChange=${toggle} /> Marks</label>
    <button title="F" onClick=${keys.f}>Fit</button>`;
}
