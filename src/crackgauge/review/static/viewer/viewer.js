// A picture that is panned and zoomed, on Leaflet. It knows nothing of the store, so a page can hold several.
// A point is [x, y] in the picture's pixels, with their centres on whole numbers.

import { useLayoutEffect, useRef, useState } from "../ui.js";

const TILE = 512;
const ZOOMS = { minZoom: -10, maxZoom: 5 }; // as powers of two
const MARGINS = { paddingTopLeft: [8, 8], paddingBottomRight: [8, 28] }; // with room for a legend
const BLOCKY_FROM = 1.5;
const crs = L.extend({}, L.CRS.Simple, { transformation: new L.Transformation(1, 0.5, 1, 0.5) });

export const placeOf = ([x, y]) => [y, x];
export const pointOf = ({ lat, lng }) => [lng, lat];

class Viewer {
  #picture = null;
  #bounds = null;
  #isFitted = true;
  #hasHoles = false;
  #isFollowing = false;
  #resizing;

  constructor(element) {
    this.element = element;
    this.map = L.map(element, {
      ...ZOOMS,
      crs,
      center: [0, 0],
      zoom: 0,
      zoomSnap: 0,
      wheelPxPerZoomLevel: 90,
      keyboard: false,
      boxZoom: false,
      doubleClickZoom: false,
      attributionControl: false,
      fadeAnimation: false,
      zoomAnimation: false,
      trackResize: false,
      renderer: L.canvas({ tolerance: L.Browser.mobile ? 14 : 7 }),
    });
    this.map.on("zoomend", () => element.classList.toggle("blocky", this.map.getZoom() > BLOCKY_FROM));
    this.map.on("movestart", () => (this.#isFitted = false));
    this.#resizing = new ResizeObserver(() => this.#resize());
    this.#resizing.observe(element);
  }

  destroy() {
    this.#resizing.disconnect();
    this.map.remove();
  }

  #resize() {
    const wasFitted = this.#isFitted;
    this.map.invalidateSize();
    if (wasFitted) this.fit();
  }

  /** `tiles` is an address to which a tile's level, column and row are added. Returns Leaflet's layer. */
  showTiles(tiles, size) {
    const bounds = boundsOf(size);
    const options = { ...ZOOMS, bounds, tileSize: TILE, maxNativeZoom: 0, level: ({ z }) => -z };
    const layer = L.tileLayer(`${tiles}&level={level}&column={x}&row={y}`, options);
    return this.#show(
      layer.on("tileerror", () => (this.#hasHoles = true)),
      bounds,
    );
  }

  /** Asks again for tiles that did not come. */
  retry() {
    if (this.#hasHoles) this.#picture?.redraw();
    this.#hasHoles = false;
  }

  showImage(source, size) {
    return this.#show(L.imageOverlay(source, boundsOf(size), { pane: "tilePane" }), boundsOf(size));
  }

  #show(picture, bounds) {
    this.clear();
    this.#bounds = bounds;
    this.map.invalidateSize();
    this.fit();
    return (this.#picture = picture.addTo(this.map));
  }

  clear() {
    this.#picture?.off("load tileerror").remove();
    this.#picture = null;
  }

  /** Pixels of the screen for one of the picture. */
  get magnification() {
    return 2 ** this.map.getZoom();
  }

  fit() {
    if (this.#bounds) this.map.fitBounds(this.#bounds, { animate: false, ...MARGINS });
    this.#isFitted = true;
  }

  zoomBy(steps) {
    this.map.setZoom(this.map.getZoom() + steps);
  }

  panBy(x, y) {
    this.map.panBy([x, y], { animate: false });
  }

  /** Without `zoom`, it moves only if the points are out of sight. */
  reveal(points, zoom) {
    const bounds = L.latLngBounds(points.map(placeOf));
    const maxZoom = zoom ? 1 : this.map.getZoom();
    if (zoom || !this.map.getBounds().contains(bounds)) {
      this.map.fitBounds(bounds, { animate: false, padding: this.map.getSize().multiplyBy(0.1), maxZoom });
    }
  }

  holds(point) {
    return this.#bounds.contains(placeOf(point));
  }

  pointAt(mouseEvent) {
    return pointOf(this.map.mouseEventToLatLng(mouseEvent));
  }

  /** Takes the other's view whenever that moves. */
  follow(other) {
    other.map.on("move", () => {
      if (other.#isFollowing) return;
      this.#isFollowing = true;
      this.map.setView(other.map.getCenter(), other.map.getZoom(), { animate: false });
      this.#isFollowing = false;
    });
  }
}

const boundsOf = size => L.latLngBounds([-0.5, -0.5], placeOf(size.map(side => side - 0.5)));

/** The viewer, from the second drawing on; and the reference for its element. */
export function useViewer() {
  const element = useRef();
  const [viewer, setViewer] = useState(null);
  useLayoutEffect(() => {
    const made = new Viewer(element.current);
    setViewer(made);
    return () => made.destroy();
  }, []);
  return [viewer, element];
}

/** Keeps on the viewer the shapes that `draw` gives, and draws them anew when one of the `inputs` changes. */
export function useShapes(viewer, draw, inputs) {
  useLayoutEffect(() => {
    const group = viewer && L.layerGroup(draw() || []).addTo(viewer.map);
    return () => group?.remove();
  }, [viewer, ...inputs]);
}
