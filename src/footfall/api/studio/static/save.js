// Save the zones, and write the result with them.
import { byId } from "./dom.js";
import { tell } from "./messages.js";
import { ask } from "./server.js";
import { on, opening, state, view } from "./state.js";

// A side that the tracks settled is no edit of the user's, but a flip is.
let [revision, path, saved] = [opening.revision, null, structuredClone(state.zones)];
const same = (zone, earlier) => JSON.stringify(zone) === JSON.stringify({ ...earlier, side: earlier.side || zone.side });
const unsaved = () => state.zones.length !== saved.length || state.zones.some((zone, n) => !same(zone, saved[n]));

function showStatus() {
  byId("saved").textContent = unsaved() ? "Not saved yet." : path ? `Saved in ${path}` : "";
}

async function save() {
  const zones = structuredClone(state.zones);
  const answer = await ask("save", view({ revision }));
  [revision, path, saved] = [answer.revision, answer.path, zones];
  tell(answer.kept ? `Saved. Other zones had been saved there, and are kept in ${answer.kept}.` : "The zones are saved.");
  showStatus();
}

async function update({ target }) {
  const question = `Replace the tables and the report in ${opening.folder} with the counts shown here?`;
  if (!confirm(`${question} Annotated videos there that show other zones are deleted.`)) return;
  target.disabled = true;
  try {
    await save();
    tell("Writing the tables and the report…");
    await ask("update", view());
    tell("The tables and the report are up to date.");
  } finally {
    target.disabled = false;
  }
}

byId("save").addEventListener("click", save);
byId("update").addEventListener("click", update);
addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
on("zones", showStatus);
