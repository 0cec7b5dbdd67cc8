// Two viewers that move together: a crack at the earlier visit, and now.

import { capitalised, sentence } from "../format.js";
import { address, get } from "../server.js";
import { state, update } from "../store.js";
import { html, useLayoutEffect, useState } from "../ui.js";
import * as shapes from "../viewer/shapes.js";
import { useShapes, useViewer } from "../viewer/viewer.js";
import { Empty } from "./common.js";
import { Legend, ViewButtons } from "./viewing.js";

const CLOSE_UP = 120; // pixels of the earlier photo to either side of the place that shows a change best

export function BeforeAndAfter({ result, crack }) {
  const [before, beforeElement] = useViewer();
  const [after, afterElement] = useViewer();
  const pair = result.pairs[crack?.pair];

  useLayoutEffect(() => {
    if (!before || !after) return;
    before.follow(after);
    after.follow(before);
  }, [before, after]);
  useLayoutEffect(() => {
    if (!pair || !before || !after) return;
    const { x, y } = crack.change;
    before.reveal([[x - CLOSE_UP, y - CLOSE_UP], [x + CLOSE_UP, y + CLOSE_UP]], true);
  }, [before, after, crack]);

  const keys = Object.entries(result.colours).map(([status, color]) => ({ label: capitalised(status), color }));
  const shown = { result, crack, pair };
  return html`
    <main>
      <div class="bar" role="toolbar">
        <small class="gap">The later photo is laid on the earlier one.</small>
        <${ViewButtons} viewer=${before} />
      </div>
      <div class="pair">
        <${Side} side="earlier" title="Before" viewer=${before} element=${beforeElement} ...${shown} />
        <${Side} side="later" title="After" viewer=${after} element=${afterElement} ...${shown} />
        ${state.showCracks && html`<${Legend} keys=${keys} />`}
        ${!pair && html`<${Empty} title=${crack ? "This survey does not show that crack" : "Nothing to show"} />`}
      </div>
    </main>`;
}

function Side({ side, title, viewer, element, result, crack, pair }) {
  const [trouble, setTrouble] = useState("");

  useLayoutEffect(() => {
    if (!viewer || !pair) return;
    const query = { pair: crack.pair, side, of: result.time };
    const { width, height } = pair.earlier.info;
    const findOutWhy = () =>
      get("comparison/tile", { ...query, level: 0, column: 0, row: 0 }).catch(refusal => setTrouble(refusal.message));
    setTrouble("");
    viewer.showTiles(address("comparison/tile", query), [width, height]).once("tileerror", findOutWhy);
  }, [viewer, pair]);
  useShapes(viewer, () => {
    const select = clicked => update({ comparedCrack: result.cracks.indexOf(clicked) });
    const cracks = result.cracks.filter(each => pair && each.pair === crack.pair);
    return state.showCracks && shapes.changes(cracks, crack, result.colours, select);
  }, [crack, state.showCracks]);

  const caption = [pair?.[side].info.taken?.slice(0, 10), pair?.[side].listed.name].filter(Boolean).join(", ");
  return html`
    <figure aria-label=${title}>
      <figcaption><b>${title}</b> ${caption}</figcaption>
      <div class="canvas">
        <div ref=${element}></div>
        ${trouble && html`<${Empty} title="No picture"><p>${sentence(trouble)}</p><//>`}
      </div>
    </figure>`;
}
