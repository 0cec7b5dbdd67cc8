// Getting the report, the tables and the files for other programs.

import { download } from "../actions/exporting.js";
import { setFilter, showScreen } from "../actions/navigation.js";
import { openDialog } from "../actions/notices.js";
import { counted, sentence } from "../format.js";
import { SHOWN } from "../listing.js";
import { NO_FILTER, state } from "../store.js";
import { html, useState } from "../ui.js";
import { Dialog, Facts, Link, useAttempt } from "./common.js";

const FORMATS = [
  ["pdf", "PDF", "the report to sign"],
  ["html", "Web page", "the report, to mail"],
  ["xlsx", "Excel", "all tables"],
  ["csv", "CSV", "all tables, zipped"],
  ["dxf", "DXF", "for CAD"],
  ["geojson", "GeoJSON", "for GIS"],
  ["coco", "COCO", "photos and masks"],
  ["labelme", "LabelMe", "photos and polygons"],
  ["training-set", "Training set", "the reviewed photos"],
];
const LOOSE_ENDS = { todo: "not reviewed", unscaled: "without a scale", failed: "not inspected" };

export function ExportDialog({ onClose }) {
  const { settings, standards } = state.survey;
  const { attempt, isBusy, error } = useAttempt("Not exported");
  const [outcome, setOutcome] = useState("Every export holds your corrections, marked as such.");

  async function write(format) {
    const remarks = await download(format);
    setOutcome(["Downloaded, and saved in the survey's folder too", ...remarks].map(sentence).join(" "));
  }
  const button = ([format, name, use]) => html`
    <button type="button" disabled=${isBusy} onClick=${() => attempt(() => write(format))}>
      <b>${name}</b> ${use}
    </button>`;
  const given = text => text || html`<small>not given</small>`;
  const facts = [
    ["Project", given(settings.project)],
    ["Title", given(settings.title)],
    ["Inspector", given(settings.inspector)],
    ["Standard", standards[settings.standard]],
  ];
  return html`
    <${Dialog} title="Export" onClose=${onClose}>
      <div class="line top">
        <${Facts} facts=${facts} />
        <button type="button" onClick=${() => openDialog("settings")}>Change</button>
      </div>
      <div>${Object.keys(LOOSE_ENDS).map(show => html`<${LooseEnd} show=${show} onLeave=${onClose} />`)}</div>
      <div class="formats">${FORMATS.map(button)}</div>
      ${error || html`<p role="status">${isBusy && !state.question ? "Writing…" : outcome}</p>`}
    <//>`;
}

function LooseEnd({ show, onLeave }) {
  const count = state.rows.filter(SHOWN[show].test).length;
  const list = () => {
    setFilter({ ...NO_FILTER, show });
    showScreen("photos");
    onLeave();
  };
  return count > 0 && html`
    <p class="warning">
      ${counted(count, "photo")} ${LOOSE_ENDS[show]}. <${Link} onClick=${list}>Show in the list<//>
    </p>`;
}
