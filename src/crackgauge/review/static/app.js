// What is open, and what each button and key does.

import { $, ask, toast } from "./common.js";
import { askExport, askScale } from "./dialogs.js";
import * as panel from "./panel.js";
import * as viewer from "./viewer.js";

const TOOLS = {
  line: { clicks: 2, hint: "Click the two ends of something whose length you know. Zoom in to hit them well." },
  rectangle: { clicks: 4, hint: "Click the four corners of a known rectangle, in order around it." },
  draw: { free: true, hint: "Drag along the crack, or click along it and press Enter. The line snaps to the crack." },
  exclude: { free: true, closed: true, hint: "Drag around the area, or click its corners and press Enter." },
};
let survey, rows = [], current, photo, crack, tool, poll, uploads = { sent: 0, all: 0 }, queue = Promise.resolve();

addEventListener("unhandledrejection", ({ reason }) => toast(reason.message));

// An edit must not move its photo away from under the user, so the order changes only when asked or when photos arrive.
async function refresh(sort) {
  const before = survey;
  survey = await ask("survey");
  const places = new Map(rows.map((row, index) => [row.name + row.state, index])), placeOf = row => places.get(row.name + row.state);
  rows = sort || survey.photos.some(row => placeOf(row) === undefined) ? survey.photos : survey.photos.toSorted((a, b) => placeOf(a) - placeOf(b));
  panel.showList(rows, current, open);
  if (survey.trouble && survey.trouble !== before?.trouble) toast(survey.trouble);
  if (`${survey.standards}` !== `${before?.standards}`) $("#standard").replaceChildren(...survey.standards.map(name => new Option(name)));
  for (const key of ["standard", "units"]) $(`#${key}`).value = survey.shown[key];
  $("#export").disabled = !rows.length;
  showProgress();
  clearTimeout(poll);
  if (survey.progress[1] || uploads.all) poll = setTimeout(refresh, 400);
  if (!rows.length) panel.showNothing("Drop photos here", "Or choose “Add photos”. They stay on this computer.");
  else if (!photo) await open(rows.some(row => row.name === current && row.state !== "waiting") ? current : (rows.find(row => row.state === "ok") ?? rows[0]).name);
}

function showProgress() {
  const [value, max] = uploads.all ? [uploads.sent, uploads.all] : survey.progress;
  $("#progress").hidden = !max;
  Object.assign($("#progress progress"), { value, max: max || 1 });
  $("#progress span").textContent = `${uploads.all ? "Copied" : "Inspected"} ${value} of ${max}`;
}

async function open(name) {
  const index = rows.findIndex(row => row.name === name);
  current = name;
  photo = null;
  choose();
  [...$("#photos").children].forEach((button, each) => (button.ariaCurrent = each === index));
  $("#photos").children[index].scrollIntoView({ block: "nearest" });
  if (rows[index].state !== "ok") return panel.showNothing(name, rows[index].text);
  show(await ask("photo", { name }));
}

function show(answer) {
  if (answer.name !== current) return;
  photo = answer;
  panel.showPhoto(photo, id => pick(id), undo);
  viewer.show(photo);
  pick(null);
}

async function pick(id, at) {
  const picked = (crack = photo?.cracks.find(each => each.id === id));
  panel.showCrack(crack);
  viewer.highlight(crack?.id, crack && !at);
  if (!crack) return;
  const [x, y] = at ?? crack.at;
  try {
    const spot = await ask("spot", { name: current, version: photo.version, crack: id, x, y });
    if (picked !== crack) return;
    panel.showSpot(spot);
    viewer.markSpot(spot.edges);
  } catch (error) {
    if (!error.stale) throw error;
    await open(current);
  }
}

// One edit at a time. Only a rejection names a crack by its number, and so must meet the state that was on screen.
function edit(request) {
  if (!photo) return;
  const { name, version } = photo;
  const sent = queue.then(async () => {
    document.body.classList.add("busy");
    try {
      const latest = request.kind !== "reject" && photo?.name === name ? photo.version : version;
      show(await ask("edit", { name }, { version: latest, ...request }));
    } catch (error) {
      if (error.stale) show(await ask("photo", { name }));
      throw error;
    } finally {
      document.body.classList.remove("busy");
    }
    refresh();
  });
  queue = sent.catch(() => {});
  return sent;
}

const undo = (done = photo?.edits.at(-1)) => done && edit({ kind: "undo", edit: done.id });

function reject() {
  const id = crack?.id;
  crack = null;
  return id && edit({ kind: "reject", crack: id });
}

async function markReviewed() {
  const name = current;
  if (photo?.reviewed !== "yes") await edit({ kind: "reviewed" });
  if (name === current) step(1);
}

function step(by) {
  const next = rows[rows.findIndex(row => row.name === current) + by];
  if (next) open(next.name);
}

function stepCrack(by) {
  const count = photo?.cracks.length;
  if (count) pick(photo.cracks[((crack?.rank ?? (by > 0 ? 0 : 1)) - 1 + by + count) % count].id);
}

function choose(name) {
  tool = photo && TOOLS[name] ? name : "select";
  viewer.use(TOOLS[tool]);
  for (const button of document.querySelectorAll("[data-tool]")) button.ariaPressed = button.dataset.tool === tool;
  Object.assign($("#hint"), { hidden: !TOOLS[tool], textContent: TOOLS[tool]?.hint });
}

viewer.on.pick = pick;
viewer.on.lost = () => ask("tile", { name: current, level: 0, column: 0, row: 0 }).catch(error => error instanceof SyntaxError || toast(error.message));
viewer.on.finish = (points, reach) => {
  if (TOOLS[tool].free) {
    edit({ kind: tool, points, reach: Math.min(reach, 2000) });
    return choose();
  }
  const sides = ({ size }) => `${tool === "line" ? size?.toSorted() : size}`;
  const others = rows.filter(row => row.name !== current && sides(row) === sides(photo)).map(row => row.name);
  askScale(tool === "rectangle", survey.shown.units, others, (lengths_mm, others) => edit({ kind: "scale", points, lengths_mm, others }), choose);
};

async function add(files) {
  uploads.all += files.length;
  refresh();
  for (const file of files) {
    try {
      if (file.size > survey.upload_limit) throw new Error(`larger than the limit of ${survey.upload_limit / 1e9} GB`);
      await ask("upload", { name: file.name }, file, "PUT");
    } catch (error) {
      toast(`Not added: ${file.name}: ${error.message}`);
    }
    uploads.sent++;
  }
  if (uploads.sent === uploads.all) uploads = { sent: 0, all: 0 };
  refresh();
}

// A dropped folder brings the photos below it.
async function filesBelow(entry) {
  if (entry.isFile) return entry.name.startsWith(".") || entry.name === "Thumbs.db" ? [] : [await new Promise((...ends) => entry.file(...ends))];
  const reader = entry.createReader(), files = [];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    for (const each of some) files.push(...await filesBelow(each));
  }
  return files;
}

addEventListener("dragover", event => (event.preventDefault(), document.body.classList.add("dropping")));
addEventListener("dragleave", () => document.body.classList.remove("dropping"));
addEventListener("drop", async event => {
  event.preventDefault();
  document.body.classList.remove("dropping");
  const items = [...event.dataTransfer.items].filter(item => item.kind === "file");
  const found = items.map(item => (item.webkitGetAsEntry()?.isDirectory ? filesBelow(item.webkitGetAsEntry()) : item.getAsFile()));
  add((await Promise.all(found)).flat());
});
addEventListener("focus", () => survey && refresh());

$("#add").onclick = () => $("#files").click();
$("#files").onchange = ({ target }) => (add([...target.files]), (target.value = ""));
$("#sort").onclick = () => refresh(true);
$("#fit").onclick = viewer.fit;
$("#undo").onclick = () => undo();
$("#reject").onclick = reject;
$("#reviewed").onclick = markReviewed;
$("#show").onchange = ({ target }) => viewer.showCracks(target.checked);
$("#help").onclick = () => $("#keys").showModal();
$("#export").onclick = () => askExport(survey.shown);
for (const button of document.querySelectorAll("[data-tool]")) button.onclick = () => (choose(button.dataset.tool), button.blur());
for (const key of ["standard", "units"]) $(`#${key}`).onchange = async ({ target }) => {
  target.blur();
  await ask("shown", {}, { [key]: target.value }).finally(() => refresh(true));
  if (photo) show(await ask("photo", { name: current }));
};
$("#note").onsubmit = async event => {
  event.preventDefault();
  await edit({ kind: "note", text: event.target.elements.text.value });
  event.target.reset();
  document.activeElement.blur();
};

const KEYS = {
  arrowdown: () => step(1), j: () => step(1), arrowup: () => step(-1), k: () => step(-1),
  arrowright: () => stepCrack(1), arrowleft: () => stepCrack(-1),
  x: reject, delete: reject, r: markReviewed, f: viewer.fit, h: () => $("#show").click(), "?": $("#help").onclick,
  s: () => choose("line"), c: () => choose("rectangle"), d: () => choose("draw"), e: () => choose("exclude"),
  "+": () => viewer.zoom(1), "-": () => viewer.zoom(-1), escape: () => (choose(), pick(null)), "ctrl z": () => undo(),
};
addEventListener("keydown", event => {
  // A closed dialog's field can keep the focus.
  if ($("dialog[open]") || event.altKey || event.target.matches("select, #note input")) return;
  const key = (event.ctrlKey || event.metaKey ? "ctrl " : "") + event.key.toLowerCase();
  const action = key === "enter" && TOOLS[tool] ? viewer.finish : KEYS[key];
  if (action) event.preventDefault();
  if (action && (!event.repeat || key.startsWith("arrow"))) action();
});

refresh(true);
