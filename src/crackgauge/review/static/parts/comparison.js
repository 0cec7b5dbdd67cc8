// The screen that compares the survey with an earlier visit: choosing that, and what changed.

import { loadComparison, startComparing, stepComparedCrack, stopComparing } from "../actions/comparing.js";
import { listenFor } from "../actions/keys.js";
import { goToPhoto } from "../actions/maps.js";
import { displayOf, sentence, when } from "../format.js";
import { address } from "../server.js";
import { state, update } from "../store.js";
import { html, useLayoutEffect, useRef, useState } from "../ui.js";
import { BeforeAndAfter } from "./before-and-after.js";
import { Empty, Facts, Link, Warnings, useAttempt } from "./common.js";

const DOWNLOADS = { pdf: "PDF", html: "Web page", csv: "CSV" };
const KEYS = { arrowdown: () => stepComparedCrack(1), arrowup: () => stepComparedCrack(-1) };

export function Comparison() {
  const { comparing, comparison } = state;
  const [isChoosing, setChoosing] = useState(false);
  useLayoutEffect(() => void loadComparison(), [comparing.stamp]);
  useLayoutEffect(() => setChoosing(Boolean(comparing.trouble)), [comparing.stamp, comparing.trouble]);
  if (comparing.doing) return html`<${Waiting} doing=${comparing.doing} />`;
  if (!comparison) return null;
  const { result } = comparison;
  if (isChoosing || !result) return html`<${Choosing} ...${comparison} onBack=${() => setChoosing(false)} />`;
  return html`<${Result} key=${result.time} result=${result} onChoose=${() => setChoosing(true)} />`;
}

function Waiting({ doing }) {
  return html`
    <div class="screen">
      <${Empty} title="Comparing…">
        <p role="status"><progress /> ${doing}</p>
        <p>You can go on with the photos meanwhile.</p>
        <button onClick=${stopComparing}>Stop</button>
      <//>
    </div>`;
}

function Choosing({ result, beside, onBack }) {
  const [earlier, type] = useState(result?.earlier ?? "");
  const { attempt, isBusy, error } = useAttempt("Not compared");
  const { trouble } = state.comparing;
  const start = folder => attempt(() => startComparing(folder));
  const onSubmit = event => {
    event.preventDefault();
    start(earlier);
  };
  const offer = folder => html`<button type="button" onClick=${() => start(folder)}>${folder}</button>`;
  return html`
    <div class="screen">
      <${Empty} title="Has it grown?">
        <p>Choose an earlier visit: its survey, or a folder of its photos. Their names need not match.</p>
        <form onSubmit=${onSubmit}>
          <div class="scrolling">${beside.map(offer)}</div>
          <div class="field">
            <input required aria-label="Folder of the earlier visit" placeholder="The whole path of its folder"
              value=${earlier} onInput=${({ target }) => type(target.value)} />
            <button class="main" disabled=${isBusy}>Compare</button>
          </div>
          ${error || (trouble && html`<p class="error" role="alert">${sentence(trouble)}</p>`)}
        </form>
        ${result && html`<${Link} onClick=${onBack}>Back to the last comparison<//>`}
      <//>
    </div>`;
}

function Result({ result, onChoose }) {
  const crack = result.cracks[state.comparedCrack];
  const download = ([format, name]) => html`
    <a href=${address("comparison/download", { format })} download="">${name}</a>`;
  return html`
    <div class="screen columns wide">
      <${ComparedCracks} ...${result} />
      <${BeforeAndAfter} result=${result} crack=${crack} />
      <aside aria-label="This comparison">
        ${crack && html`<${ChangeCard} crack=${crack} photo=${result.pairs[crack.pair]?.later.listed.name} />`}
        <${Warnings} texts=${result.warnings} />
        <p>Compared with ${result.earlier} (${when(result.time)}).</p>
        <p>Later corrections count once you <${Link} onClick=${onChoose}>compare again<//>.</p>
        <p class="buttons">Report: ${Object.entries(DOWNLOADS).map(download)}</p>
      </aside>
    </div>`;
}

function ComparedCracks({ findings, cracks, colours }) {
  const list = useRef();
  const { comparedCrack } = state;
  useLayoutEffect(() => listenFor(() => KEYS), []);
  useLayoutEffect(() => {
    list.current.children[comparedCrack]?.scrollIntoView({ block: "nearest" });
  }, [comparedCrack]);
  const line = ({ change, kind }, index) => {
    const opening = change.opening === null ? "" : `${displayOf(state.survey, change.unit).change(change.opening)} in `;
    return html`
      <button data-repeats aria-current=${index === comparedCrack} onClick=${() => update({ comparedCrack: index })}>
        <b><i class="dot" style=${{ background: colours[change.status] }}></i>Crack ${change.crack}: ${kind}</b>
        <small>${opening}${change.first_photo}</small>
      </button>`;
  };
  return html`
    <nav aria-label="Compared cracks">
      <p id="findings"><b>${findings}</b></p>
      <div class="rows" ref=${list}>${cracks.map(line)}</div>
    </nav>`;
}

function ChangeCard({ crack, photo }) {
  const { change } = crack;
  const show = displayOf(state.survey, change.unit);
  const given = (value, text) => value !== null && text(value);
  const estimate = name => given(change[name], value => html`
    <b>${show.change(value)}</b> <small>${show.changeInterval(change[`${name}_low`], change[`${name}_high`])}</small>`);
  const facts = [
    ["Opening", estimate("opening")],
    ["A year", given(change.opening_per_year, value => show.change(value))],
    ["Sliding", change.sliding_to && estimate("sliding")],
    ["Mean width", given(change.width, value => `${show.width(value)}, was ${show.width(change.first_width)}`)],
    ["Length", show.length(change.length)],
    ["New length", change.new_length && show.length(change.new_length)],
    ["Grade", crack.grade],
    ["Could see", given(change.least_change, value => `an opening from ${show.change(value)}`)],
  ];
  return html`
    <section id="selection">
      <h3>Crack ${change.crack}: ${crack.kind}</h3>
      ${change.reason && html`<p>${sentence(change.reason)}</p>`}
      <${Facts} facts=${facts} />
      ${state.rows.some(row => row.name === photo) && html`
        <div class="buttons">
          <button onClick=${() => goToPhoto(photo, crack.later_cracks[0])}>Open it in this survey</button>
        </div>`}
    </section>`;
}
