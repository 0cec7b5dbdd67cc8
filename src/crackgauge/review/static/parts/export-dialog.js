// Getting the report, the tables and the files for other programs.

import { setFilter } from "../actions/navigation.js";
import { openDialog } from "../actions/notices.js";
import { inTurn, postAsking } from "../actions/sending.js";
import { counted, sentence } from "../format.js";
import { SHOWN } from "../listing.js";
import { address } from "../server.js";
import { NO_FILTER, state, update } from "../store.js";
import { html, useState } from "../ui.js";
import { Dialog, Facts, useAttempt } from "./common.js";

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
  const { attempt, isBusy, error } = useAttempt();
  const [outcome, setOutcome] = useState("");

  const write = format => attempt(async () => {
    setOutcome("");
    const remarks = await inTurn(() => postAsking("export", { format }));
    Object.assign(document.createElement("a"), { href: address("download", { format }), download: "" }).click();
    setOutcome(["Downloaded, and saved in the survey's folder too", ...remarks].map(sentence).join(" "));
  });
  const looseEnd = ([show, text]) => {
    const count = state.rows.filter(SHOWN[show].test).length;
    const list = () => {
      setFilter({ ...NO_FILTER, show });
      update({ screen: "photos" });
      onClose();
    };
    return count > 0 && html`
      <p class="warning">${counted(count, "photo")} ${text}. <button type="button" class="plain" onClick=${list}>Show in the list</button></p>`;
  };
  const facts = ["Project", "Title", "Inspector"].map(name => [name, settings[name.toLowerCase()] || html`<small>not given</small>`]);

  return html`
    <${Dialog} title="Export" onClose=${onClose}>
      <div class="line top">
        <${Facts} facts=${[...facts, ["Standard", standards[settings.standard]]]} />
        <button type="button" onClick=${() => openDialog("settings")}>Change</button>
      </div>
      <div>${Object.entries(LOOSE_ENDS).map(looseEnd)}</div>
      <div class="formats">
        ${FORMATS.map(([format, name, use]) => html`
          <button type="button" disabled=${isBusy} onClick=${() => write(format)}><b>${name}</b> ${use}</button>`)}
      </div>
      ${error || html`<p role="status">${isBusy && !state.question ? "Writing…" : outcome || "Every export holds your corrections, marked as such."}</p>`}
    <//>`;
}
