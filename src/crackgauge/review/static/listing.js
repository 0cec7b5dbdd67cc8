// Which photos the list shows, and in what order.

export const byName = new Intl.Collator(undefined, { numeric: true }).compare;

function byUrgency(one, other) {
  const differing = one.urgency.findIndex((value, index) => value !== other.urgency[index]);
  return differing < 0 ? 0 : one.urgency[differing] - other.urgency[differing];
}

export const ORDERS = {
  worst: { label: "Worst first", compare: (one, other) => byUrgency(one, other) || byName(one.name, other.name) },
  name: { label: "By name", compare: (one, other) => byName(one.name, other.name) },
};

export const isToDo = row => row.state === "ok" && row.reviewed !== "yes";

export const SHOWN = {
  all: { label: "All photos", test: () => true },
  todo: { label: "To do", test: isToDo },
  reviewed: { label: "Reviewed", test: row => row.reviewed === "yes" },
  unscaled: { label: "No scale", test: row => row.state === "ok" && !row.scaled },
  unfit: { label: "Poor photos", test: row => Boolean(row.quality) },
  failed: { label: "Not inspected", test: row => row.state !== "ok" },
};

export const sorted = (rows, order) => rows.toSorted(ORDERS[order].compare);

/** Rows keep the places that they had, and new ones come last, so that nothing moves from under the user. */
export function inTheirPlaces(rows, before) {
  const places = new Map(before.map((row, index) => [row.name, index]));
  const placeOf = row => places.get(row.name) ?? before.length;
  return rows.toSorted((one, other) => placeOf(one) - placeOf(other));
}

const folded = text =>
  text
    .normalize("NFD")
    .replace(/\p{Diacritic}/gu, "")
    .toLowerCase();

/** A test of rows. A name must hold every word of the search, whatever its case and accents. */
export function matching({ search, show, element, grade }) {
  const words = folded(search).split(/\s+/).filter(Boolean);
  return row =>
    SHOWN[show].test(row) &&
    (element === null || row.element === element) &&
    (grade === null || row.grade?.rank === grade) &&
    words.every(word => folded(row.name).includes(word));
}

export const elementsOf = rows => [...new Set(rows.map(row => row.element))].sort(byName);
