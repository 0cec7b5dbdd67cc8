// Small parts that several others use.

import { complain } from "../actions/notices.js";
import { Cancelled } from "../actions/sending.js";
import { sentence } from "../format.js";
import { state } from "../store.js";
import { html, useLayoutEffect, useRef, useState } from "../ui.js";

/** A crack's grade. Where its width's interval spans a limit, the short form names the worst that it may be. */
export function Badge({ grade, isShort }) {
  if (!grade) return null;
  const { colour, meaning } = state.survey.grades[grade.rank] ?? {};
  const text = !isShort ? grade.label : grade.between ? `≤ ${grade.name}` : grade.name;
  const title = grade.between ? grade.label : meaning;
  return html`<span class="badge" style=${{ background: colour }} title=${title}>${text}</span>`;
}

/** A button that looks like a link. */
export function Link({ children, ...attributes }) {
  return html`<button type="button" class="plain" ...${attributes}>${children}</button>`;
}

export function Warnings({ texts }) {
  return texts.filter(Boolean).map(text => html`<p class="warning">${sentence(text)}</p>`);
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
      <form autocomplete="off" onSubmit=${submit}>
        <h2>${title}</h2>
        ${children}
        <footer><button type="button" onClick=${close}>${closing}</button>${buttons}</footer>
      </form>
    </dialog>`;
}

/** For a form's work: one attempt at a time, and why the last one failed. Once the form is gone, a notice says that. */
export function useAttempt(failure) {
  const [{ isBusy, error }, setStatus] = useState({});
  const isGone = useRef(false);
  useLayoutEffect(() => () => (isGone.current = true), []);
  async function attempt(work) {
    if (isBusy) return;
    setStatus({ isBusy: true });
    try {
      await work();
      setStatus({});
    } catch (refusal) {
      if (refusal instanceof Cancelled) setStatus({});
      else if (isGone.current) complain(`${failure}: ${refusal.message}`);
      else setStatus({ error: sentence(refusal.message) });
    }
  }
  return { attempt, isBusy, error: error && html`<p class="error" role="alert">${error}</p>` };
}

/** With its folders apart, so that they can give way to the file's name. */
export function PhotoName({ name }) {
  const cut = name.lastIndexOf("/") + 1;
  return html`<span class="folder"><bdi>${name.slice(0, cut)}</bdi></span><span class="file">${name.slice(cut)}</span>`;
}

export function Facts({ facts }) {
  const given = facts.filter(([, value]) => value);
  return html`<dl>${given.map(([name, value]) => html`<dt>${name}</dt><dd>${value}</dd>`)}</dl>`;
}

export function Empty({ title, children }) {
  return html`<div class="empty"><h1>${title}</h1>${children}</div>`;
}
