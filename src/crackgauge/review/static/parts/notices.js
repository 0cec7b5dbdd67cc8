// What the user is told, above the photo.

import { dismiss } from "../actions/notices.js";
import { sentence } from "../format.js";
import { state } from "../store.js";
import { html } from "../ui.js";

export function Notices() {
  const line = notice => {
    const act = () => {
      dismiss(notice);
      notice.action.run();
    };
    return html`
      <div class=${notice.kind} role=${notice.kind === "news" ? "status" : "alert"}>
        <span>${notice.text}</span>
        ${notice.action && html`<button onClick=${act}>${notice.action.label}</button>`}
        <button class="plain" aria-label="Close" onClick=${() => dismiss(notice)}>✕</button>
      </div>`;
  };
  return html`<div id="notices">${state.notices.map(line)}</div>`;
}

export function Offline() {
  return state.offline && html`
    <p id="offline" role="alert">
      ${sentence(state.offline)} Nothing can be saved until <code>crackgauge review</code> runs again.${" "}
      This page then goes on by itself.
    </p>`;
}
