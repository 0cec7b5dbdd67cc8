// The panel beside the open photo.

import { remove, setElement, takeBack, withItsVideo } from "../actions/correcting.js";
import { showMap } from "../actions/maps.js";
import { saveNote, typeNote } from "../actions/notes.js";
import { goToCrack, revealBox, selectAll, toggle } from "../actions/photo.js";
import { changeScale } from "../actions/tools.js";
import { displayOf, minutesAndSeconds, when } from "../format.js";
import { elementsOf } from "../listing.js";
import { state } from "../store.js";
import { html, useMemo } from "../ui.js";
import { Link, PhotoName, Warnings } from "./common.js";
import { CrackList } from "./cracks.js";
import { summaryOf } from "./photo-list.js";
import { Selection } from "./selection.js";

const SCALE_SOURCES = {
  number: "a given pixel size",
  "two-points": "two points",
  rectangle: "a rectangle",
  marker: "a marker",
  distance: "the distance",
  "laser-range": "the laser range",
  georeference: "the georeference",
  overlap: "its overlap",
};

export function Panel({ row }) {
  const { photo } = state;
  const outdated = row.reviewed === "outdated" && "Its cracks or its scale have changed since it was reviewed";
  return html`
    <aside key=${row.name} aria-label="This photo">
      <div class="line">
        <h2 id="name"><${PhotoName} name=${row.name} /></h2>
        <${Link} title="Take this photo out of the survey" onClick=${() => remove(row)}>Remove<//>
      </div>
      <label class="field">Element
        <${ElementInput} key=${row.element} defaultValue=${row.element}
          onChange=${({ target }) => setElement(target.value, withItsVideo(row))}
          onKeyDown=${({ key, target }) => key === "Enter" && target.blur()} />
      </label>
      ${(row.surface || row.video) && html`
        <p id="place">
          ${row.video && `At ${minutesAndSeconds(row.time_s)} in the video. `}
          ${row.surface && html`<${Link} onClick=${() => showMap(row.surface)}>Show its crack map<//>`}
        </p>`}
      ${photo && html`
        <${Scale} scale=${photo.scale} />
        <${Warnings} texts=${[outdated, ...photo.remarks]} />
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
  const source = [
    SCALE_SOURCES[scale.source],
    lengths && `(${lengths})`,
    scale.passed_from && `in ${scale.passed_from}`,
    scale.lender && `with ${scale.lender}`,
  ];
  return html`
    <p id="scale">
      ${show.exact(scale.mm_per_px, 4)} a pixel ± ${Number((100 * scale.uncertainty).toPrecision(2))} %,
      ${" "}from ${source.filter(Boolean).join(" ")}${" "}
      ${lengths && !scale.passed_from && html`<${Link} onClick=${changeScale}>Change<//>`}
    </p>`;
}

function Cracks({ photo: { cracks, row } }) {
  const { selected, survey } = state;
  const areAll = cracks.length === selected.length;
  const toggleAll = () => selectAll(areAll ? [] : cracks.map(crack => crack.id));
  return html`
    <section>
      <div class="line">
        <h3>${summaryOf(row)}</h3>
        ${cracks.length > 1 && html`<${Link} onClick=${toggleAll}>Select ${areAll ? "none" : "all"}<//>`}
      </div>
      <${CrackList} cracks=${cracks} show=${displayOf(survey, row.unit)} selected=${selected}
        onPick=${goToCrack} onToggle=${toggle} />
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
          ${step.box ? html`<${Link} title="Show it" onClick=${() => revealBox(step.box, true)}>${text}<//>` : text}
          ${" "}<small>${when(step.time)}</small>
        </span>
        <${Link} onClick=${() => takeBack(step.id)}>Take back<//>
      </li>`;
  };
  return steps.length > 0 && html`
    <section><h3>History</h3><ul id="history">${steps.toReversed().map(line)}</ul></section>`;
}
