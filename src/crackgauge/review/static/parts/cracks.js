// A list of cracks and one crack's sizes, be they of a photo or of a map.

import { capitalised } from "../format.js";
import { classes, html, useLayoutEffect, useRef } from "../ui.js";
import { Badge } from "./common.js";

const LISTED_CRACKS = 300; // the rest are reached in the picture, or with the arrow keys
const ORIGINS = { detected: "", edited: "edited by hand", drawn: "drawn by hand" };

/** With `onToggle`, each has a box to tick. */
export function CrackList({ cracks, show, selected, onPick, onToggle }) {
  const list = useRef();
  useLayoutEffect(() => {
    const line = selected.length === 1 && list.current.querySelector("[aria-current=true]");
    if (line && !list.current.matches(":hover")) list.current.scrollTop = line.offsetTop - line.offsetHeight;
  }, [`${selected}`]);
  const line = ({ id, counted, max_width, length, grade }) => html`
    <li key=${id} class=${classes({ faint: !counted })} aria-current=${selected.includes(id)}>
      ${onToggle && html`
        <label>
          <input type="checkbox" aria-label="Select crack ${id}" checked=${selected.includes(id)}
            onChange=${() => onToggle(id)} />
        </label>`}
      <button data-repeats onClick=${() => onPick(id)}>
        <small>${id}</small><b>${show.width(max_width)}</b><small>${show.length(length)}</small>
        <${Badge} grade=${grade} isShort />
      </button>
    </li>`;
  return html`
    <ul id="cracks" ref=${list}>${cracks.slice(0, LISTED_CRACKS).map(line)}</ul>
    ${cracks.length > LISTED_CRACKS && html`<small>These are the ${LISTED_CRACKS} widest.</small>`}`;
}

export const widthWithInterval = (show, width, interval) =>
  html`<b>${show.width(width)}</b> <small>${show.interval(interval)}</small>`;

export function factsOf(crack, show) {
  const remarks = [
    ORIGINS[crack.origin],
    crack.too_thin && "under two pixels wide, so a closer photo would measure it better",
    !crack.counted && "too small for the tables",
  ];
  return [
    ["Maximum", widthWithInterval(show, crack.max_width, crack.max_width_interval)],
    ["Mean", widthWithInterval(show, crack.mean_width, crack.mean_width_interval)],
    ["Length", [show.length(crack.length), crack.type].filter(Boolean).join(", ")],
    ["Area", show.area(crack.area)],
    ["Suggested", crack.grade && html`<${Badge} grade=${crack.grade} />`],
    ["Remark", capitalised(remarks.filter(Boolean).join("; "))],
  ];
}
