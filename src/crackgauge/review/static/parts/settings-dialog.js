// The survey's settings. Each is saved as soon as it is changed.

import { sortAgain } from "../actions/navigation.js";
import { complain } from "../actions/notices.js";
import { Cancelled, inTurn, postAsking } from "../actions/sending.js";
import { sync } from "../actions/sync.js";
import { displayOf, sentence } from "../format.js";
import { state } from "../store.js";
import { html, useState } from "../ui.js";
import { Choice, Dialog } from "./common.js";

const UNITS = [["mm", "Millimetres"], ["in", "Inches"]];
const JOINING = [[true, "Join them: count each crack once"], [false, "Count each photo by itself"]];

export function SettingsDialog({ onClose }) {
  const { settings, standards, folder } = state.survey;
  const [errors, setErrors] = useState({});

  async function change(name, label, value) {
    let error = "";
    try {
      await inTurn(() => postAsking("settings", { [name]: value }));
      await sync();
      if (name === "standard") sortAgain();
    } catch (refusal) {
      error = refusal instanceof Cancelled ? "Not saved" : `Not saved, since ${refusal.message}`;
      if (!state.dialogs.includes("settings")) complain(`“${label}”: ${error}`);
    }
    setErrors(earlier => ({ ...earlier, [name]: error }));
  }

  const row = (name, label, control) => html`
    <label>${label} ${control}</label>
    ${errors[name] && html`<p class="error" role="alert">${sentence(errors[name])}</p>`}`;
  const text = (name, label, placeholder, value = settings[name]) => row(name, label, html`
    <input defaultValue=${value} placeholder=${placeholder}
      onChange=${({ target }) => change(name, label, target.value)} />`);
  const choice = (name, label, options) => row(name, label, html`
    <${Choice} options=${options} value=${settings[name]} onChoose=${value => change(name, label, value)} />`);
  const size = (name, label) =>
    text(name, label, "none", settings[name] ? displayOf(state.survey).exact(settings[name], 4) : "");

  return html`
    <${Dialog} title="Settings of this survey" closing="Done" onClose=${onClose}>
      <h3>On the report</h3>
      ${text("project", "Project")}
      ${text("title", "Title")}
      ${text("inspector", "Inspector")}
      ${text("date", "Date", "today")}
      <h3>Sizes and grades</h3>
      ${choice("standard", "Standard", Object.entries(standards))}
      ${choice("units", "Units", UNITS)}
      ${text("axis", "Direction of the road or member", "degrees: 0 across, 90 upright", settings.axis ?? "")}
      ${size("min_width", "Leave out cracks thinner than")}
      ${size("min_length", "Leave out cracks shorter than")}
      ${choice("join", "Photos that overlap", JOINING)}
      <small>Each change is saved at once, in ${folder}</small>
    <//>`;
}
