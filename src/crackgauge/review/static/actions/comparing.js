// Comparing the survey with an earlier visit.

import { get, post } from "../server.js";
import { state, update } from "../store.js";
import { sync } from "./sync.js";

export async function loadComparison() {
  const comparison = await get("comparison");
  if (comparison.result?.time !== state.comparison?.result?.time) update({ comparedCrack: 0 });
  update({ comparison });
}

export async function startComparing(earlier) {
  await post("comparison/start", { earlier });
  await sync();
}

export const stopComparing = () => post("comparison/stop").then(sync);

export function stepComparedCrack(by) {
  const comparedCrack = state.comparedCrack + by;
  if (state.comparison.result.cracks[comparedCrack]) update({ comparedCrack });
}
