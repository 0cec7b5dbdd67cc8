// The tools that collect points in the photo.

import { state, update } from "../store.js";
import { openDialog } from "./notices.js";
import { selectNothing } from "./photo.js";
import { redo, stepHere, take, undo } from "./steps.js";

const SNAP_ON_SCREEN = 16; // pixels
const SNAP_LIMITS = [10, 2000]; // pixels of the photo

/** A tool takes so many `clicks`, or else a line of at `least` so many points. */
export const TOOLS = {
  line: {
    label: "Scale: length",
    key: "s",
    clicks: 2,
    hint: "Click the two ends of something whose length you know. Zoom in to hit them well.",
  },
  rectangle: {
    label: "Scale: corners",
    key: "c",
    clicks: 4,
    hint: "Click the four corners of a bank card, a sheet or another known rectangle, in order around it.",
  },
  draw: {
    label: "Draw crack",
    key: "d",
    least: 2,
    hint: "Drag along the crack, or click along it. Space, the right button or two fingers move the photo.",
  },
  exclude: {
    label: "Exclude area",
    key: "e",
    least: 3,
    closed: true,
    hint: "Drag around the area, or click its corners. Space, the right button or two fingers move the photo.",
  },
};

export function chooseTool(tool = null) {
  if (tool && state.photo) selectNothing();
  update({ tool: state.photo ? tool : null, sketch: [] });
}

export function setSketch(sketch) {
  update({ sketch });
  if (sketch.length === TOOLS[state.tool].clicks) openDialog("scale");
}

export const canFinish = () => state.sketch.length >= TOOLS[state.tool]?.least;

/** `magnification` is in pixels of the screen for one of the photo. */
export function finishSketch(magnification) {
  if (!canFinish()) return;
  const reach = Math.min(Math.max(SNAP_ON_SCREEN / magnification, SNAP_LIMITS[0]), SNAP_LIMITS[1]);
  take(stepHere({ kind: state.tool, points: state.sketch, reach }));
  chooseTool();
}

/** With a tool in hand, undo goes back through its points and then puts it down. No saved step is touched. */
export function undoAny() {
  if (!state.tool) undo();
  else if (state.sketch.length) setSketch(state.sketch.slice(0, -1));
  else chooseTool();
}

export const redoAny = () => state.tool || redo();

export function changeScale() {
  const { points } = state.photo.scale;
  chooseTool(points.length === TOOLS.line.clicks ? "line" : "rectangle");
  setSketch(points);
}
