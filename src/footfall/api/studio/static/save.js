// Save the zones, and write the result with them.
import { recount } from "./counts.js";
import { byId } from "./dom.js";
import { tell } from "./messages.js";
import { ask } from "./server.js";
import { on, opening, state, view } from "./state.js";

// A side that the tracks settled is no edit of the user's, but a flip is.
let [revision, path, saved, saving] = [opening.revision, null, structuredClone(state.zones), false];
const same = (zone, earlier) => JSON.stringify(zone) === JSON.stringify({ ...earlier, side: earlier.side || zone.side });
const unsaved = () => state.zones.length !== saved.length || state.zones.some((zone, n) => !same(zone, saved[n]));

const MAX_ADDRESS = 60_000; // characters, which is about all that the server takes

function showStatus() {
  const { counts } = state;
  const elsewhere = counts && counts.revision !== revision && !saving;
  const others = elsewhere ? " Other zones have since been saved here: reload the page to see them." : "";
  byId("saved").textContent = (unsaved() ? "Not saved yet." : path && !elsewhere ? `Saved in ${path}` : "") + others;
  byId("written").textContent = counts && !counts.written ? "The folder's tables and report are behind." : "";
  const address = `report.html?${new URLSearchParams({ view: JSON.stringify(view()) })}`;
  byId("report").href = address.length < MAX_ADDRESS ? address : "report.html";
}

async function send(name, done) {
  const zones = structuredClone(state.zones);
  saving = true;
  try {
    const answer = await ask(name, view({ revision }));
    [revision, path, saved] = [answer.revision, answer.path, zones];
    const warning = `Other zones had been saved, in another tab or an earlier visit. Yours replace them, and they are kept in ${answer.kept}.`;
    const warnings = [answer.kept && warning, answer.advice].filter(Boolean).join(" ");
    tell(warnings || done, { error: Boolean(warnings) });
    await recount({ afresh: true });
  } finally {
    saving = false;
    showStatus();
  }
}

async function update({ target }) {
  const question = `Replace the tables and the report in ${opening.folder} with the counts shown here?`;
  if (!confirm(`${question} Annotated videos there that show other counts are deleted.`)) return;
  target.disabled = true;
  tell("Writing the tables and the report…");
  await send("update", "The tables and the report are up to date.").finally(() => (target.disabled = false));
}

byId("save").addEventListener("click", () => send("save", "The zones are saved."));
byId("update").addEventListener("click", update);
addEventListener("beforeunload", (event) => unsaved() && event.preventDefault());
for (const change of ["zones", "counts"]) on(change, showStatus);
