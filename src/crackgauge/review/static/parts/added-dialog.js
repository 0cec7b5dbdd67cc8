// What became of each file that was given to the page.

import { goToPhoto } from "../actions/maps.js";
import { capitalised, when } from "../format.js";
import { get } from "../server.js";
import { state } from "../store.js";
import { classes, html, useLayoutEffect, useState } from "../ui.js";
import { Dialog, Link } from "./common.js";

// Those that need the user come first.
const FATES = {
  expected: { word: "not copied", isFault: true, detail: () => "The copying was cut off. Add it again." },
  left: { word: "not inspected yet", isFault: true, detail: () => "The next start of the app takes it up." },
  refused: { word: "refused", isFault: true, detail: file => file.reason },
  failed: { word: "not readable", isFault: true, detail: file => file.reason },
  renamed: { word: "renamed", detail: file => `It is ${file.photo} now.` },
  known: { word: "known already", detail: file => (file.photo ? `It is the same photo as ${file.photo}.` : "") },
  removed: { word: "removed since", detail: () => "" },
  added: { word: "added", detail: () => "" },
};

const occurring = counts => Object.keys(FATES).filter(fate => counts[fate]);

export const hasFaults = counts => occurring(counts).some(fate => FATES[fate].isFault);

export const summaryOf = counts =>
  occurring(counts).reverse().map(fate => `${counts[fate]} ${FATES[fate].word}`).join(", ");

export function AddedDialog({ onClose }) {
  const [batches, setBatches] = useState([]);
  useLayoutEffect(() => void get("batches").then(setBatches), [state.revision]);
  const goTo = name => {
    goToPhoto(name);
    onClose();
  };
  return html`
    <${Dialog} title="Added files" kind="wide" onClose=${onClose}>
      ${batches.map((batch, index) => html`
        <${Batch} key=${batch.time} ...${batch} isLatest=${!index} goTo=${goTo} />`)}
    <//>`;
}

function Batch({ time, files, isLatest, goTo }) {
  const byFate = Object.groupBy(files, file => file.fate);
  const counts = Object.fromEntries(Object.entries(byFate).map(([fate, own]) => [fate, own.length]));
  const line = file => {
    const { word, isFault, detail } = FATES[file.fate];
    return html`
      <tr>
        <td>${file.photo ? html`<${Link} onClick=${() => goTo(file.photo)}>${file.name}<//>` : file.name}</td>
        <td class=${classes({ error: isFault })}>${capitalised(word)}</td>
        <td><small>${capitalised(detail(file))}</small></td>
      </tr>`;
  };
  return html`
    <details open=${isLatest}>
      <summary><b>${when(time)}</b>: ${summaryOf(counts)}</summary>
      <table>${occurring(counts).flatMap(fate => byFate[fate]).map(line)}</table>
    </details>`;
}
