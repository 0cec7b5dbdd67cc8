// Copying dropped or chosen files into the survey. Each is { name, file }, and its name holds its folders.

import { counted } from "../format.js";
import { byName } from "../listing.js";
import { post, put } from "../server.js";
import { state, update } from "../store.js";
import { showScreen } from "./navigation.js";
import { caution, complain } from "./notices.js";
import { sync } from "./sync.js";

const isClutter = name => /(^|\/)(\.|__MACOSX\/|Thumbs\.db$|desktop\.ini$)/i.test(name);

export const addChosen = files => add([...files].map(file => ({ name: file.webkitRelativePath || file.name, file })));

export async function addDropped(transfer) {
  // The items can be read only until the event's handler returns.
  const found = [...transfer.items]
    .filter(item => item.kind === "file")
    .map(item => {
      const entry = item.webkitGetAsEntry();
      const file = item.getAsFile();
      return entry?.isDirectory ? filesBelow(entry) : { name: file.name, file };
    });
  if (found.length) await add((await Promise.all(found)).flat());
}

async function filesBelow(entry) {
  if (entry.isFile) return { name: entry.fullPath.slice(1), file: await new Promise((...ends) => entry.file(...ends)) };
  const reader = entry.createReader();
  const files = [];
  for (let some; (some = await new Promise((...ends) => reader.readEntries(...ends))).length;) {
    files.push(...(await Promise.all(some.map(filesBelow))).flat());
  }
  return files;
}

/** Several batches may be on their way at once. */
function count(moreDone, moreInAll) {
  const done = (state.copying?.done ?? 0) + moreDone;
  const all = (state.copying?.all ?? 0) + moreInAll;
  update({ copying: done < all ? { done, all } : null });
}

async function add(given) {
  const files = given.filter(each => !isClutter(each.name)).sort((one, other) => byName(one.name, other.name));
  if (!files.length) return given.length && caution("There are no photos among these files.");
  if (!state.inspecting && !state.copying) update({ hasBegun: false });
  showScreen("photos");
  count(0, files.length);
  const failed = [];
  let reason = "";
  const miss = (missed, refusal) => {
    failed.push(...missed);
    reason = refusal.message;
    return [];
  };
  const offered = files.map(({ name, file }) => ({ name, size: file.size }));
  const ids = await post("batches", offered).catch(refusal => miss(files, refusal));
  for (const [index, each] of files.entries()) {
    if (ids[index]) await put("upload", { id: ids[index] }, each.file).catch(refusal => miss([each], refusal));
    count(1, 0);
  }
  if (failed.length) {
    complain(`Not copied: ${counted(failed.length, "file")}, since ${reason}`, {
      label: "Try again",
      run: () => add(failed),
    });
  }
  await sync();
}
