// Small parts that several others use.

import { sentence } from "../format.js";
import { Cancelled } from "../actions/sending.js";
import { html, useLayoutEffect, useRef, useState } from "../ui.js";

export function Badge({ grade, text }) {
  return grade && html`<span class="badge" style=${{ background: grade.colour }} title=${grade.meaning}>${text ?? grade.name}</span>`;
}

/** `options` are pairs of any value and its text. It hands the keys back to the page once a choice is made. */
export function Choice({ options, value, onChoose, ...attributes }) {
  const onChange = ({ target }) => {
    onChoose(options[target.selectedIndex][0]);
    if (!target.closest("dialog")) target.blur();
  };
  return html`
    <select ...${attributes} onChange=${onChange}>
      ${options.map(([each, text]) => html`<option key=${each} selected=${each === value}>${text}</option>`)}
    </select>`;
}

/** It is open for as long as it is drawn. Its `buttons` stand after the one that closes it. */
export function Dialog({ title, kind, closing = "Close", buttons, onClose, onSubmit, children }) {
  const dialog = useRef();
  useLayoutEffect(() => dialog.current.showModal(), []);
  const close = event => {
    event.preventDefault();
    document.activeElement.blur(); // so that a field reports what was typed into it
    onClose();
  };
  const submit = event => {
    event.preventDefault();
    onSubmit?.(event.submitter);
  };
  return html`
    <dialog ref=${dialog} class=${kind} aria-label=${title} oncancel=${close} onclose=${close}>
      <form onSubmit=${submit}>
        <h2>${title}</h2>
        ${children}
        <footer><button type="button" onClick=${close}>${closing}</button>${buttons}</footer>
      </form>
    </dialog>`;
}

/** For a dialog's work: one attempt at a time, and the reason why the last one failed. */
export function useAttempt() {
  const [{ isBusy, error }, setStatus] = useState({});
  async function attempt(work) {
    if (isBusy) return;
    setStatus({ isBusy: true });
    try {
      await work();
      setStatus({});
    } catch (refusal) {
      setStatus({ error: refusal instanceof Cancelled ? "" : sentence(refusal.message) });
    }
  }
  return { attempt, isBusy, error: error && html`<p class="error" role="alert">${error}</p>` };
}

export function Facts({ facts }) {
  const given = facts.filter(([, value]) => value);
  return html`<dl>${given.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

export function Empty({ title, children }) {
  return html`<div class="empty"><h1>${title}</h1>${children}</div>`;
}
