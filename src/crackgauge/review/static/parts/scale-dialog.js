// The lengths of a scale whose points have been clicked, and the other photos for which it holds.

import { save, stepHere } from "../actions/steps.js";
import { chooseTool } from "../actions/tools.js";
import { displayOf } from "../format.js";
import { matching } from "../listing.js";
import { state } from "../store.js";
import { html, useState } from "../ui.js";
import { Choice, Dialog, useAttempt } from "./common.js";

const READY_RECTANGLES = [
  [null, "Other: type its sides"],
  [["85.6 mm", "53.98 mm"], "Bank card"],
  [["297 mm", "210 mm"], "A4 sheet"],
  [["11 in", "8.5 in"], "Letter sheet"],
];

export function ScaleDialog({ onClose }) {
  const [step] = useState(() => stepHere({ kind: "scale", points: state.sketch }));
  const isRectangle = step.points.length > 2;
  const labels = isRectangle ? ["From corner 1 to 2", "From corner 2 to 3"] : ["Length between the points"];
  const [typed, setTyped] = useState(() => earlierLengths(step.points) ?? labels.map(() => ""));
  const [ready, setReady] = useState(null);
  const [others, setOthers] = useState([]);
  const { attempt, isBusy, error } = useAttempt("The scale was not saved");

  const close = () => {
    chooseTool();
    onClose();
  };
  const submit = () => attempt(() => {
    const lengths = ready ?? typed;
    return save({ ...step, version: state.photo.version, lengths, either_way: Boolean(ready), others }).then(close);
  });
  const example = state.survey.settings.units === "in" ? "3 1/2 in" : "100 mm";
  const field = (label, index) => html`
    <label>${label}
      <input required autofocus=${!index} maxlength="40" placeholder="such as ${example}" value=${typed[index]}
        onInput=${({ target }) => setTyped(typed.with(index, target.value))} />
    </label>`;
  return html`
    <${Dialog} title="Set the scale" kind="aside" closing="Cancel" onClose=${close} onSubmit=${submit}
      buttons=${html`<button class="main" disabled=${isBusy}>Set scale</button>`}>
      ${isRectangle && html`
        <label>Rectangle <${Choice} options=${READY_RECTANGLES} value=${ready} onChoose=${setReady} /></label>`}
      ${ready ? html`<p>${ready.join(" × ")}, whichever way it lies.</p>` : labels.map(field)}
      <${OtherPhotos} isRectangle=${isRectangle} chosen=${others} onChoose=${setOthers} />
      ${error}
    <//>`;
}

function earlierLengths(points) {
  const { scale } = state.photo;
  return scale?.points === points ? scale.lengths_mm.map(length => displayOf(state.survey).exact(length)) : null;
}

/** Of those in the list, so a search or a filter narrows them. A rectangle's tilt does not hold for a turned photo. */
function OtherPhotos({ isRectangle, chosen, onChoose }) {
  const sizeOf = ({ size }) => `${isRectangle ? size : size?.toSorted()}`;
  const own = state.photo.row;
  const listed = state.rows.filter(matching(state.filter));
  const alike = listed.filter(row => row.name !== own.name && sizeOf(row) === sizeOf(own));
  const ticked = new Set(chosen);
  const box = (names, text) => {
    const onChange = ({ target }) => {
      names.forEach(name => (target.checked ? ticked.add(name) : ticked.delete(name)));
      onChoose([...ticked]);
    };
    return html`
      <label class="tick">
        <input type="checkbox" checked=${names.every(name => ticked.has(name))} onChange=${onChange} /> ${text}
      </label>`;
  };
  const line = row => {
    const remarks = [row.scaled && "has a scale", row.reviewed === "yes" && "reviewed"];
    return box([row.name], html`${row.name} <small>${remarks.filter(Boolean).join(", ")}</small>`);
  };
  return alike.length > 0 && html`
    <details>
      <summary>Use it for other photos too</summary>
      <p class="warning">Only for photos that were taken from the same distance and angle, with the same zoom.</p>
      ${box(alike.map(row => row.name), html`<b>All of this size in the list (${alike.length})</b>`)}
      <div class="scrolling">${alike.map(line)}</div>
    </details>`;
}
