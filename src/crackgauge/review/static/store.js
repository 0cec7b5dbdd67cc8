// All that the page knows, in one place. actions/ changes it through `update`; parts/ draws it.

const REMEMBERED = ["screen", "current", "surface", "filter", "drafts", "showLegend"];
const STORAGE_KEY = document.baseURI;

export const NO_FILTER = { search: "", show: "all", element: null, grade: null };

export const state = {
  // As the server last told it
  survey: null, // its settings, and how sizes are shown
  rows: [], // one for each photo, in the order in which they are listed
  revision: "",
  journal: { undo: null, redo: null },
  added: {}, // what became of the last batch of files
  inspecting: 0,
  trouble: "",
  comparing: {},
  offline: false,

  // Where the user is
  screen: "photos",
  filter: { ...NO_FILTER, order: "worst" },
  current: null, // the open photo's name
  photo: null, // and its cracks, once they have come
  picture: "loading", // or "shown", or why it cannot be
  hasBegun: false, // whether the user has touched a photo since the last batch began
  selected: [], // crack numbers
  candidate: null,
  spot: null, // a place on the selected crack, with its width
  reveal: null, // a box that the viewer is to bring into view
  tool: null,
  sketch: [], // the tool's points so far
  showCracks: true,
  showLegend: true,
  surface: null, // the one on the screen of maps
  map: null,
  mapCrack: null,
  comparison: null, // with an earlier visit
  comparedCrack: 0, // an index
  drafts: {}, // notes that are not saved yet, by photo

  // What is going on
  dialogs: [],
  question: null,
  notices: [],
  saving: 0,
  copying: null,

  // A reloaded tab comes back to its own place, and a new one to that of the last.
  ...JSON.parse(sessionStorage.getItem(STORAGE_KEY) ?? localStorage.getItem(STORAGE_KEY)),
};

let listener = () => {};
let isDue = false;

/** The listener is called once after any number of changes in a row. */
export function onChange(callback) {
  listener = callback;
}

export function update(changes) {
  const changed = Object.keys(changes).filter(name => changes[name] !== state[name]);
  Object.assign(state, changes);
  if (changed.some(name => REMEMBERED.includes(name))) {
    const text = JSON.stringify(Object.fromEntries(REMEMBERED.map(name => [name, state[name]])));
    for (const storage of [sessionStorage, localStorage]) storage.setItem(STORAGE_KEY, text);
  }
  if (!changed.length || isDue) return;
  isDue = true;
  queueMicrotask(() => {
    isDue = false;
    listener();
  });
}
