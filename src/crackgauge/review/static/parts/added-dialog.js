// What became of each file that was given to the page.

import { open } from "../actions/navigation.js";
import { capitalised, when } from "../format.js";
import { get } from "../server.js";
import { state } from "../store.js";
import { html, useLayoutEffect, useState } from "../ui.js";
import { Dialog } from "./common.js";

// Those that need the user come first.
const FATES = {
  expected: { word: "not copied", isFault: true, detail: () => "The copying was cut off. Add it again." },
  refused: { word: "refused", isFault: true, detail: file => file.reason },
  failed: { word: "not readable", isFault: true, detail: file => file.reason },
  renamed: { word: "renamed", detail: file => `It is ${file.photo} now.` },
  known: { word: "known already", detail: file => (file.photo ? `It is the same photo as ${file.photo}.` : "") },
  removed: { word: "removed since", detail: () => "" },
  added: { word: "added", detail: () => "" },
};

const occurring = counts => Object.keys(FATES).filter(fate => counts[fate]);

export const hasFaults = counts => occurring(counts).some(fate => FATES[fate].isFault);

export const summaryOf = counts => occurring(counts).reverse().map(fate => `${counts[fate]} ${FATES[fate].word}`).join(", ");

export function AddedDialog({ onClose }) {
  const [batches, setBatches] = useState([]);
  useLayoutEffect(() => void get("batches").then(setBatches), [state.revision]);
  const goTo = name => {
    open(name);
    onClose();
  };
  return html`
    <${Dialog} title="Added files" kind="wide" onClose=${onClose}>
      ${batches.map((batch, index) => html`<${Batch} key=${batch.time} ...${batch} isLatest=${!index} goTo=${goTo} />`)}
    <//>`;
}

function Batch({ time, files, isLatest, goTo }) {
  const byFate = Object.groupBy(files, file => file.fate);
  const counts = Object.fromEntries(Object.entries(byFate).map(([fate, own]) => [fate, own.length]));
  const line = file => html`
    <tr>
      <td>${file.photo ? html`<button type="button" class="plain" onClick=${() => goTo(file.photo)}>${file.name}</button>` : file.name}</td>
      <td class=${FATES[file.fate].isFault ? "error" : ""}>${capitalised(FATES[file.fate].word)}</td>
      <td><small>${capitalised(FATES[file.fate].detail(file))}</small></td>
    </tr>`;
  return html`
    <details open=${isLatest}>
      <summary><b>${when(time)}</b>: ${summaryOf(counts)}</summary>
      <table>${occurring(counts).flatMap(fate => byFate[fate]).map(line)}</table>
    </details>`;
}
