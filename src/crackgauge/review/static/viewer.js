// The photo, its cracks, and the points that a tool collects. A point is [x, y] in the photo's pixels.

import { $, address } from "./common.js";

const TILE = 512, SNAP_REACH = 16, DRAG = 6; // the last two in pixels of the screen
const crs = L.extend({}, L.CRS.Simple, { transformation: new L.Transformation(1, 0.5, 1, 0.5) });
const map = L.map("map", {
  crs, minZoom: -10, maxZoom: 5, zoomSnap: 0, wheelPxPerZoomLevel: 90, keyboard: false, doubleClickZoom: false,
  attributionControl: false, fadeAnimation: false, renderer: L.canvas({ tolerance: 6 }),
});
const [cracks, marks, sketch] = [0, 1, 2].map(() => L.layerGroup().addTo(map));
const place = ([x, y]) => [y, x], pointOf = ({ lat, lng }) => [lng, lat];
const passive = { interactive: false, weight: 2 };
let tiles, shown, bounds, outlines = new Map(), tool, points = [], pressed;

export const on = { pick() {}, finish() {}, lost() {} };

map.on("zoomend", () => $("#map").classList.toggle("pixels", map.getZoom() > 1.5));
new ResizeObserver(() => map.invalidateSize()).observe($("#map"));

export const fit = () => bounds && map.fitBounds(bounds, { animate: false, padding: [8, 8] });
export const zoom = steps => map.setZoom(map.getZoom() + steps);
export const showCracks = visible => [cracks, marks].forEach(layer => (visible ? layer.addTo(map) : layer.remove()));

export function show(photo) {
  const source = address("tile", { name: photo.name, of: photo.sha256 });
  if (source !== shown) {
    tiles?.remove();
    map.invalidateSize();
    bounds = L.latLngBounds([-0.5, -0.5], place(photo.size.map(side => side - 0.5)));
    shown = source;
    fit();
    const options = { tileSize: TILE, minZoom: -10, maxZoom: 5, maxNativeZoom: 0, bounds, level: ({ z }) => -z };
    tiles = L.tileLayer(`${source}&level={level}&column={x}&row={y}`, options).once("tileerror", on.lost).addTo(map);
    tiles.once("load", () => ($("#map").dataset.loaded = photo.name));
  }
  cracks.clearLayers();
  marks.clearLayers();
  for (const area of photo.excluded) L.polygon(area.map(place), { ...passive, color: "#aa5aff" }).addTo(cracks);
  L.polyline(photo.rejected.map(line => line.map(place)), { ...passive, color: "#fff", opacity: 0.6, dashArray: "2 7" }).addTo(cracks);
  L.polyline(photo.set_aside.map(line => line.map(place)), { ...passive, color: "#ff7ad9", opacity: 0.7, dashArray: "1 9" }).addTo(cracks);
  outlines = new Map(photo.cracks.map(crack => {
    const style = { color: crack.stroke, own: crack.stroke, weight: 1.5, fillOpacity: 0, fillRule: "nonzero" };
    const outline = L.polygon(crack.outlines.map(ring => [ring.map(place)]), style).addTo(cracks);
    return [crack.id, outline.on("click", event => {
      if (tool) return;
      L.DomEvent.stopPropagation(event);
      on.pick(crack.id, pointOf(event.latlng));
    })];
  }));
}

export function highlight(id, reveal) {
  marks.clearLayers();
  for (const [each, outline] of outlines) outline.setStyle({ weight: each === id ? 2.5 : 1.5, color: each === id ? "#fff" : outline.options.own });
  if (reveal) map.fitBounds(outlines.get(id).getBounds(), { animate: false, padding: [60, 60], maxZoom: 1 });
}

export function markSpot(edges) {
  marks.clearLayers();
  L.polyline(edges.map(place), { ...passive, color: "#ff005a", lineCap: "butt" }).addTo(marks);
  L.circleMarker(L.latLngBounds(edges.map(place)).getCenter(), { ...passive, radius: 16, color: "#ff005a", fill: false }).addTo(marks);
}

// A tool is { clicks } for so many points, or { free, closed } for a line of any length; null selects.
export function use(chosen) {
  tool = chosen;
  points = [];
  sketch.clearLayers();
  $("#map").classList.toggle("pointing", !!tool);
  map.dragging[tool?.free ? "disable" : "enable"]();
}

export function finish() {
  if (tool && points.length >= (tool.clicks ?? (tool.closed ? 3 : 2))) on.finish(points, Math.max(SNAP_REACH / 2 ** map.getZoom(), 10));
}

function redraw(cursor) {
  sketch.clearLayers();
  const line = [...points, ...(cursor ? [cursor] : [])].map(place), style = { ...passive, color: "#ff005a" };
  (tool.closed ? L.polygon : L.polyline)(line, style).addTo(sketch);
  if (tool.clicks) for (const point of points) L.circleMarker(place(point), { ...style, radius: 5, fill: false }).addTo(sketch);
}

map.on("click", event => {
  if (!tool) return on.pick(null);
  if (!tool.clicks || points.length === tool.clicks) return;
  points.push(pointOf(event.latlng));
  redraw();
  finish();
});
map.on("dblclick", () => tool?.free && finish());

const surface = $("#map"), pointAt = event => pointOf(map.mouseEventToLatLng(event));
surface.addEventListener("pointerdown", event => {
  if (!tool?.free || event.button || event.target.closest(".leaflet-control")) return;
  pressed = { x: event.clientX, y: event.clientY, dragged: false };
  points.push(pointAt(event));
  redraw();
});
surface.addEventListener("pointermove", event => {
  if (!tool || !points.length || points.length === tool.clicks) return;
  if (pressed && Math.hypot(event.clientX - pressed.x, event.clientY - pressed.y) > DRAG) {
    pressed = { x: event.clientX, y: event.clientY, dragged: true };
    points.push(pointAt(event));
  }
  redraw(pointAt(event));
});
addEventListener("pointerup", () => {
  if (pressed?.dragged) finish();
  pressed = null;
});
