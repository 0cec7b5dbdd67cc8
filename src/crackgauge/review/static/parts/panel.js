// The panel beside the open photo.

import { goToCrack, revealBox, selectAll, toggle } from "../actions/photo.js";
import { remove, saveNote, setElement, takeBack, typeNote } from "../actions/steps.js";
import { changeScale } from "../actions/tools.js";
import { displayOf, sentence, when } from "../format.js";
import { elementsOf } from "../listing.js";
import { state } from "../store.js";
import { classes, html, useLayoutEffect, useMemo, useRef } from "../ui.js";
import { Badge, PhotoName } from "./common.js";
import { summaryOf } from "./photo-list.js";
import { Selection, isUserInList } from "./selection.js";

const LISTED_CRACKS = 300; // the rest are reached in the photo, or with the arrow keys
const SCALE_SOURCES = {
  number: "a given pixel size",
  "two-points": "two points",
  rectangle: "a rectangle",
  marker: "a marker",
  distance: "the distance",
  "laser-range": "the laser range",
  georeference: "the georeference",
};

export function Panel({ row }) {
  const { photo } = state;
  return html`
    <aside key=${row.name} aria-label="This photo">
      <div class="line">
        <h2 id="name"><${PhotoName} name=${row.name} /></h2>
        <button class="plain" title="Take this photo out of the survey" onClick=${() => remove([row.name])}>Remove</button>
      </div>
      <label class="field">Element
        <${ElementInput} key=${row.element} defaultValue=${row.element} onChange=${({ target }) => setElement(target.value, [row.name])}
          onKeyDown=${({ key, target }) => key === "Enter" && target.blur()} />
      </label>
      ${photo && html`
        <${Scale} scale=${photo.scale} />
        ${row.reviewed === "outdated" && html`<p class="warning">Its cracks or its scale have changed since it was reviewed.</p>`}
        ${photo.remarks.map(remark => html`<p class="warning">${sentence(remark)}</p>`)}
        <${Cracks} photo=${photo} />
        <${Selection} />
        <${Note} />
        <${History} steps=${photo.history} />`}
    </aside>`;
}

export function ElementInput(attributes) {
  const elements = useMemo(() => elementsOf(state.rows).filter(Boolean), [state.rows]);
  return html`
    <input list="elements" placeholder="such as Pier 1" maxlength="200" autocomplete="off" ...${attributes} />
    <datalist id="elements">${elements.map(element => html`<option value=${element} />`)}</datalist>`;
}

function Scale({ scale }) {
  if (!scale) return html`<p id="scale" class="warning">No scale, so sizes are in pixels and nothing is graded.</p>`;
  const show = displayOf(state.survey);
  const lengths = (scale.lengths_mm ?? []).map(length => show.exact(length)).join(" × ");
  const source = [SCALE_SOURCES[scale.source], lengths && `(${lengths})`, scale.passed_from && `in ${scale.passed_from}`];
  return html`
    <p id="scale">
      ${show.exact(scale.mm_per_px, 4)} a pixel ± ${Number((100 * scale.uncertainty).toPrecision(2))} %,
      ${" "}from ${source.filter(Boolean).join(" ")}${" "}
      ${lengths && !scale.passed_from && html`<button class="plain" onClick=${changeScale}>Change</button>`}
    </p>`;
}

function Cracks({ photo }) {
  const { cracks, row } = photo;
  const { selected, survey } = state;
  const show = displayOf(survey, row.unit);
  const list = useRef();
  useLayoutEffect(() => {
    const first = list.current.querySelector("[aria-current=true]");
    if (selected.length === 1 && first && !isUserInList()) list.current.scrollTop = first.offsetTop - first.offsetHeight;
  }, [selected]);
  const areAll = cracks.length === selected.length;
  const line = crack => html`
    <li key=${crack.id} class=${classes({ faint: !crack.counted })} aria-current=${selected.includes(crack.id)}>
      <label><input type="checkbox" aria-label="Select crack ${crack.id}" checked=${selected.includes(crack.id)} onChange=${() => toggle(crack.id)} /></label>
      <button data-repeats onClick=${() => goToCrack(crack.id)}>
        <small>${crack.id}</small><b>${show.width(crack.max_width)}</b><small>${show.length(crack.length)}</small>
        <${Badge} grade=${crack.grade} isShort />
      </button>
    </li>`;
  return html`
    <section>
      <div class="line">
        <h3>${summaryOf(row)}</h3>
        ${cracks.length > 1 && html`
          <button class="plain" onClick=${() => selectAll(areAll ? [] : cracks.map(crack => crack.id))}>Select ${areAll ? "none" : "all"}</button>`}
      </div>
      <ul id="cracks" ref=${list}>${cracks.slice(0, LISTED_CRACKS).map(line)}</ul>
      ${cracks.length > LISTED_CRACKS && html`<small>These are the ${LISTED_CRACKS} widest.</small>`}
    </section>`;
}

function Note() {
  const onSubmit = event => {
    event.preventDefault();
    document.activeElement.blur();
    saveNote();
  };
  return html`
    <form class="field" onSubmit=${onSubmit}>
      <input placeholder="A note on this photo" aria-label="A note on this photo" maxlength="5000" autocomplete="off"
        value=${state.drafts[state.current]?.text ?? ""} onInput=${({ target }) => typeNote(target.value)} />
      <button>Add</button>
    </form>`;
}

function History({ steps }) {
  const show = displayOf(state.survey);
  const line = step => {
    const lengths = step.lengths_mm.map(length => show.exact(length)).join(" × ");
    const text = lengths ? `${step.text} (${lengths})` : step.text;
    return html`
      <li key=${step.id}>
        <span>
          ${step.box ? html`<button class="plain" title="Show the place" onClick=${() => revealBox(step.box, true)}>${text}</button>` : text}
          ${" "}<small>${when(step.time)}</small>
        </span>
        <button class="plain" onClick=${() => takeBack(step.id)}>Take back</button>
      </li>`;
  };
  return steps.length > 0 && html`<section><h3>History</h3><ul id="history">${steps.toReversed().map(line)}</ul></section>`;
}
