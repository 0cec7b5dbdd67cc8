// The list of photos, and the panel beside the open one.

import { $, badge, element } from "./common.js";

const LISTED_CRACKS = 500;
const small = text => element("small", {}, text);

export function showList(rows, current, open) {
  const reviewed = rows.filter(row => row.reviewed === "yes").length;
  $("#count").textContent = `${reviewed} of ${rows.length} reviewed`;
  $("#photos").replaceChildren(...rows.map(row => element(
    "button",
    { className: row.reviewed === "yes" ? "reviewed" : row.state, ariaCurrent: row.name === current, onclick: () => open(row.name) },
    element("b", {}, row.name.replace(/^uploads\//, "")), small(`${row.text} `), badge(row.grade, row.colour),
  )));
}

export function showNothing(title, text) {
  $("#panel").hidden = $("#undo").disabled = true;
  $("#empty").hidden = false;
  $("#empty h1").textContent = title;
  $("#empty p").textContent = text;
}

export function showPhoto(photo, pick, undo) {
  $("#panel").hidden = false;
  $("#empty").hidden = true;
  $("#name").textContent = photo.name;
  $("#scale").textContent = photo.scaled ? photo.scale : `${photo.scale}. Set one with a scale tool, above the photo.`;
  $("#scale").className = photo.scaled ? "" : "warning";
  $("#message").textContent = [photo.message, photo.reviewed === "outdated" && "It was inspected again after its review."].filter(Boolean).join(" ");
  $("#reviewed").textContent = photo.reviewed === "yes" ? "Reviewed ✓" : "Mark as reviewed";
  $("#reviewed").disabled = photo.reviewed === "yes";
  $("#undo").disabled = !photo.edits.length;
  $("#found").textContent = photo.text;
  $("#cracks").replaceChildren(...photo.cracks.slice(0, LISTED_CRACKS).map(crack => element(
    "button", { onclick: () => pick(crack.id), title: crack.grade },
    small(`${crack.id}`), element("b", {}, crack.max_width), small(`${crack.length} long`), badge(crack.worst, crack.colour),
  )));
  $("#edits").replaceChildren(...photo.edits.toReversed().map(edit => element(
    "li", {}, edit.text, element("button", { className: "plain", onclick: () => undo(edit) }, "Undo"),
  )));
}

export function showCrack(crack) {
  $("#crack").hidden = !crack;
  [...$("#cracks").children].forEach((row, index) => (row.ariaCurrent = index + 1 === crack?.rank));
  if (!crack) return;
  $("#crack h3").textContent = `Crack ${crack.id}`;
  const facts = [
    ["Maximum", element("b", {}, `${crack.max_width} `), small(crack.max_interval)],
    ["Mean", `${crack.mean_width} `, small(crack.mean_interval)],
    ["Length", crack.length],
    ["Area", crack.area],
    ["Suggested", badge(crack.grade, crack.colour)],
    ["Note", crack.remark],
  ];
  $("#crack dl").replaceChildren(...facts.filter(fact => fact[1]).flatMap(([name, ...value]) => [element("dt", {}, name), element("dd", {}, ...value)]));
  for (const part of ["#plot", "#here", "#profile"]) $(part).replaceChildren();
}

export function showSpot(spot) {
  // The charts are the server's own SVG, and hold numbers alone.
  $("#plot").innerHTML = spot.plot;
  $("#profile").innerHTML = spot.profile;
  $("#here").replaceChildren("At the ring: ", element("b", {}, `${spot.width} `), small(spot.interval));
}
