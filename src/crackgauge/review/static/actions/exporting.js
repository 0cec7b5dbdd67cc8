// Writing an export and downloading it.

import { address } from "../server.js";
import { saveNote } from "./notes.js";
import { inTurn, postAsking } from "./sending.js";

/** Resolves to its remarks. It waits for the steps before it, but holds up none that follow. */
export async function download(format) {
  await saveNote();
  await inTurn(() => {});
  const remarks = await postAsking("export", { format });
  Object.assign(document.createElement("a"), { href: address("download", { format }), download: "" }).click();
  return remarks;
}
