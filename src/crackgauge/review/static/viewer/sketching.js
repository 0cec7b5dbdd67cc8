// Collecting a tool's points from the mouse, a pen or a finger, while the photo can still be moved.

import { pointOf } from "./viewer.js";

const DRAG = 6; // pixels of the screen between the points of a dragged line

/**
 * `sketch` has `points()`, `set(points)`, `hover(point)` and `finish()`. Returns what ends the listening.
 * A tool with `clicks` leaves dragging to the viewer. The others draw with it, and move the photo in other ways.
 */
export function collectPoints(viewer, tool, sketch) {
  const ending = new AbortController();
  const listen = (target, type, handler) => target.addEventListener(type, handler, { signal: ending.signal });
  const add = point => sketch.set([...sketch.points(), point]);
  const onClick = ({ latlng, originalEvent }) => {
    const isWanted = originalEvent.detail < 2 && sketch.points().length < tool.clicks;
    if (isWanted && viewer.holds(pointOf(latlng))) add(pointOf(latlng));
  };

  listen(viewer.element, "pointermove", event =>
    sketch.hover(event.pointerType === "touch" ? null : viewer.pointAt(event)),
  );
  if (tool.clicks) viewer.map.on("click", onClick);
  else drawByHand(viewer, sketch, add, listen);
  viewer.map.dragging[tool.clicks ? "enable" : "disable"]();

  return () => {
    ending.abort();
    viewer.map.off("click", onClick).dragging.enable();
  };
}

function drawByHand(viewer, sketch, add, listen) {
  let press = null; // while a button is down
  let isSpaceHeld = false;

  for (const type of ["keydown", "keyup"]) {
    listen(window, type, event => {
      if (event.code !== "Space" || event.target.matches("input")) return;
      event.preventDefault();
      isSpaceHeld = type === "keydown";
    });
  }
  listen(viewer.element, "contextmenu", event => event.preventDefault());
  listen(viewer.element, "dblclick", event => event.target.closest(".leaflet-control") || sketch.finish());

  listen(viewer.element, "pointerdown", event => {
    if (event.target.closest(".leaflet-control")) return;
    if (!event.isPrimary) {
      // Two fingers move the photo, and what the first has drawn was not meant.
      if (press) sketch.set(press.before);
      press = null;
      return;
    }
    press = { before: sketch.points(), last: event, drawn: event, moves: event.button !== 0 || isSpaceHeld };
    if (!press.moves) add(viewer.pointAt(event));
  });

  listen(window, "pointermove", event => {
    if (!press || !event.isPrimary) return;
    if (press.moves || isSpaceHeld) {
      viewer.panBy(press.last.clientX - event.clientX, press.last.clientY - event.clientY);
    } else if (Math.hypot(event.clientX - press.drawn.clientX, event.clientY - press.drawn.clientY) > DRAG) {
      press.drawn = event;
      add(viewer.pointAt(event));
    }
    press.last = event;
  });

  // A line that is dragged in one go ends with the button. One that began with a click goes on until it is finished.
  listen(window, "pointerup", () => {
    if (press && !press.before.length && sketch.points().length > 2) sketch.finish();
    press = null;
  });
  listen(window, "pointercancel", () => (press = null));
}
