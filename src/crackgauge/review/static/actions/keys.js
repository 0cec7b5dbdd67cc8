// The keyboard. The viewer has keys of its own, for zooming and drawing.

import { state } from "../store.js";
import { ignoreWidth, join, reject, split } from "./correcting.js";
import { stepPhoto } from "./navigation.js";
import { openDialog } from "./notices.js";
import { selectNothing, stepCrack } from "./photo.js";
import { signOff } from "./signing-off.js";
import { TOOLS, chooseTool, redoAny, undoAny } from "./tools.js";

const EVERYWHERE = {
  "ctrl z": undoAny,
  "ctrl shift z": redoAny,
  "ctrl y": redoAny,
  "?": () => openDialog("help"),
};

const WITH_A_TOOL = {
  ...Object.fromEntries(Object.entries(TOOLS).map(([name, tool]) => [tool.key, () => chooseTool(name)])),
  escape: () => (state.tool ? chooseTool() : selectNothing()),
};

const WITHOUT_A_TOOL = {
  ...WITH_A_TOOL,
  arrowdown: () => stepPhoto(1),
  j: () => stepPhoto(1),
  arrowup: () => stepPhoto(-1),
  k: () => stepPhoto(-1),
  arrowright: () => stepCrack(1),
  arrowleft: () => stepCrack(-1),
  x: reject,
  delete: reject,
  p: split,
  m: join,
  w: ignoreWidth,
  n: () => state.spot && openDialog("site-note"),
  r: signOff,
  "/": () => document.querySelector("#search").focus(),
};

/** Calls the action that `keys()` has for a key, unless the user is typing. Returns what stops listening. */
export function listenFor(keys) {
  function onKey(event) {
    const isTyping = event.target.matches("select, textarea, input:not([type=checkbox])");
    if (isTyping || event.altKey || state.dialogs.length || state.question) return;
    const held = event.ctrlKey || event.metaKey ? `ctrl ${event.shiftKey ? "shift " : ""}` : "";
    const key = held + event.key.toLowerCase();
    const action = keys()[key];
    if (action) event.preventDefault();
    if (action && (!event.repeat || key.startsWith("arrow"))) action();
  }
  addEventListener("keydown", onKey);
  return () => removeEventListener("keydown", onKey);
}

export function listenToKeys() {
  const onPhotos = () => (state.tool ? WITH_A_TOOL : WITHOUT_A_TOOL);
  listenFor(() => ({ ...EVERYWHERE, ...(state.screen === "photos" && onPhotos()) }));
}
