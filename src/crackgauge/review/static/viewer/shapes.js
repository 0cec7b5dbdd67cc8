// What is drawn on a photo, as lists of Leaflet's layers.

import { classes } from "../ui.js";
import { placeOf, pointOf } from "./viewer.js";

const NUMBERED_CRACKS = 99; // more would hide the photo
const PASSIVE = { interactive: false, weight: 2, fill: false };

/** With a label, a style is in the legend. */
export const STYLES = {
  candidate: { label: "Candidate, not counted", color: "#ff9de3", weight: 2.5, dashArray: "1 7" },
  rejected: { label: "Rejected", color: "#ffffff", opacity: 0.6, dashArray: "4 7" },
  excluded: { label: "Excluded area", color: "#aa5aff", fill: true, fillOpacity: 0.2 },
  ignored: { label: "Width set aside", color: "#aa5aff", dashArray: "4 4" },
  mapArea: { label: "Map cracking", color: "#ffffff", weight: 1, dashArray: "10 5" },
  scale: { color: "#4da3ff" },
  frame: { label: "A photo's edge", color: "#4da3ff", weight: 1, opacity: 0.7 },
  pointer: { color: "#ff005a" },
};

const styled = (name, more) => ({ ...PASSIVE, ...STYLES[name], ...more });
const places = line => line.map(placeOf);

/** `kind` is a class of the style sheet, which also sets the label off from its point. */
export function label(point, text, kind, options = { interactive: false }) {
  const html = Object.assign(document.createElement("span"), { textContent: text });
  const icon = L.divIcon({ html, className: `tag ${kind}`, iconSize: [0, 0] });
  return L.marker(placeOf(point), { icon, keyboard: false, ...options });
}

/** `onClick` takes the crack, the point and the browser's event. */
export function outlines(cracks, widthClasses, onClick) {
  return cracks.flatMap(crack => {
    const byColour = Map.groupBy(
      crack.outlines,
      ({ width }) => widthClasses.findLast(each => width >= each.from).colour,
    );
    return [...byColour].map(([color, own]) => {
      const style = { color, weight: 1.5, opacity: crack.counted ? 1 : 0.45, fillOpacity: 0, fillRule: "nonzero" };
      return L.polygon(
        own.map(({ ring }) => [places(ring)]),
        { ...style, bubblingMouseEvents: false },
      ).on("click", event => onClick(crack, pointOf(event.latlng), event.originalEvent));
    });
  });
}

export const pointsOf = crack => crack.outlines.flatMap(outline => outline.ring);

export function highlights(cracks) {
  const rings = cracks.flatMap(crack => crack.outlines.map(({ ring }) => [places(ring)]));
  return [L.polygon(rings, { ...PASSIVE, color: "#ffffff", weight: 2.5 })];
}

/** A ring and the crack's number at each widest place; the widest has its width too. Labels stay in the picture. */
export function widestPlaces(cracks, [width, height], show, onClick) {
  return cracks.slice(0, NUMBERED_CRACKS).map((crack, index) => {
    const [x, y] = crack.max_width_at;
    const text = index ? crack.id : `${crack.id}: ${show.width(crack.max_width)}`;
    const kind = classes({ widest: true, first: !index, leftward: x > 0.8 * width, downward: y < 0.1 * height });
    return label([x, y], text, kind, { zIndexOffset: -1000 * index }).on("click", event =>
      onClick(crack, [x, y], event.originalEvent),
    );
  });
}

export function candidates(all, chosen, onClick) {
  return all.map(candidate => {
    const look = candidate === chosen ? { dashArray: null, weight: 3 } : {};
    return L.polyline(
      candidate.lines.map(places),
      styled("candidate", { ...look, interactive: true, bubblingMouseEvents: false }),
    ).on("click", event => onClick(candidate, pointOf(event.latlng), event.originalEvent));
  });
}

export function corrections(photo, show) {
  return [
    L.polygon(
      photo.map_areas.map(area => [places(area)]),
      styled("mapArea"),
    ),
    L.polyline(photo.rejected.map(places), styled("rejected")),
    ...photo.excluded.map(area => L.polygon(places(area), styled("excluded"))),
    ...photo.ignored.map(({ at, radius }) => L.circle(placeOf(at), styled("ignored", { radius }))),
    ...photo.site_notes.map(note =>
      label(note.at, note.reading_mm ? `${show.exact(note.reading_mm, 3)} on site` : "Note", "note"),
    ),
  ];
}

/** The points that gave the scale, with the lengths of the first sides. */
export function reference(scale, show) {
  const points = scale.points?.length ? scale.points : scale.corners;
  if (!points || scale.passed_from) return [];
  const middle = index => points[index].map((value, axis) => (value + points[index + 1][axis]) / 2);
  return [
    (points.length > 2 ? L.polygon : L.polyline)(places(points), styled("scale")),
    ...points.map(point => L.circleMarker(placeOf(point), styled("scale", { radius: 5 }))),
    ...(scale.lengths_mm ?? []).map((length, index) => label(middle(index), show.exact(length), "scale")),
  ];
}

/** The photos on a map, with the one that is pointed at filled. */
export function frames(photos, pointedAt) {
  return photos.map(({ name, frame }) => L.polygon(places(frame), styled("frame", { fill: name === pointedAt })));
}

/** Compared cracks in the colours of their status, with the selected one stronger. */
export function changes(cracks, selected, colours, onClick) {
  return cracks.flatMap(crack => {
    const line = (lines, color) =>
      L.polyline(lines.map(places), { color, weight: crack === selected ? 3 : 1.5, dashArray: "6 10" }).on(
        "click",
        () => onClick(crack),
      );
    return [line(crack.old_lines, colours[crack.change.status]), line(crack.new_lines, colours.new)];
  });
}

export function spot({ at, edges }) {
  return [
    L.polyline(places(edges), styled("pointer", { lineCap: "butt" })),
    L.circleMarker(placeOf(at), styled("pointer", { radius: 18 })),
  ];
}

/** A tool's points so far, and its line on to the pointer. */
export function sketch(tool, points, pointer) {
  const isComplete = points.length === tool.clicks;
  const line = places(pointer && points.length && !isComplete ? [...points, pointer] : points);
  return [
    (tool.closed || isComplete ? L.polygon : L.polyline)(line, styled("pointer")),
    ...(tool.clicks ? points.map((point, index) => label(point, index + 1, "corner")) : []),
    ...(tool.clicks
      ? []
      : points.slice(-1).map(point => L.circleMarker(placeOf(point), styled("pointer", { radius: 3 })))),
  ];
}
