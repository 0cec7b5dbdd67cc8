// Keeping the page in step with the survey, which other tabs and commands change too.

import { elementsOf, inTheirPlaces, sorted } from "../listing.js";
import { get } from "../server.js";
import { state, update } from "../store.js";
import { firstPhoto, open, setFilter, sortAgain } from "./navigation.js";
import { complain } from "./notices.js";
import { load } from "./photo.js";

const BUSY_MS = 600;
const IDLE_MS = 2000;

let timer = null;
let latest = 0;

export async function sync() {
  clearTimeout(timer);
  const turn = ++latest;
  const photo = state.current ?? "";
  const answer = await get("survey", { since: state.revision, photo }).catch(refusal => ({ refusal }));
  if (turn !== latest) return;
  const isBusy = answer.inspecting || answer.comparing?.doing || state.copying;
  timer = setTimeout(() => document.hidden || sync(), isBusy ? BUSY_MS : IDLE_MS);
  if (answer.refusal) return update({ offline: answer.refusal.message });
  if (state.saving && state.survey) return; // it may be older than the step that is on its way
  await take(answer, photo);
}

async function take({ rows, stamp, ...news }, askedAbout) {
  const hasBatchEnded = state.inspecting && !news.inspecting && !state.copying;
  if (news.trouble && news.trouble !== state.trouble) complain(news.trouble);
  if (rows) news.rows = state.rows.length ? inTheirPlaces(rows, state.rows) : sorted(rows, state.filter.order);
  if (state.offline && state.picture !== "shown") news.picture = "loading";
  update({ ...news, offline: false });
  if (rows) dropVanishedFilters();

  const row = state.rows.find(each => each.name === state.current);
  const mayMove = !state.hasBegun && (hasBatchEnded || (state.inspecting && row?.state !== "ok"));
  if (hasBatchEnded && (mayMove || state.filter.order === "name")) sortAgain();
  if (!row || mayMove) await open(firstPhoto()?.name ?? null);
  if (!state.photo || (askedAbout === state.current && stamp !== state.photo.stamp)) await load();
}

function dropVanishedFilters() {
  const { element, grade } = state.filter;
  if (element !== null && !elementsOf(state.rows).includes(element)) setFilter({ element: null });
  if (grade !== null && !state.survey.grades[grade]) setFilter({ grade: null });
}

export function keepInStep() {
  addEventListener("focus", sync);
  document.addEventListener("visibilitychange", () => document.hidden || sync());
  sync();
}
