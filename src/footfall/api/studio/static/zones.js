// The Zones view: the tools, the list of zones, and suggestions.
import { button, byId, cross, fill, html, onKeys } from "./dom.js";
import { Editor } from "./editor.js";
import { ZONE_COLOURS } from "./colours.js";
import { tell } from "./messages.js";
import { ask } from "./server.js";
import { on, state, view, zoneFrom } from "./state.js";
import { number, people } from "./format.js";

const AREA = "Drag a rectangle, or click each corner and then the first again. Esc gives up.";
const TOOLS = [
  { text: "Entrance", kind: "entrance", hint: `Cover all the floor that counts as inside the shop. ${AREA}` },
  { text: "Entrance line", kind: "entrance", line: true, hint: "Drag a line on the floor, right across the doorway." },
  { text: "Window", kind: "window", hint: `Cover the floor where people stand to look. ${AREA}` },
  { text: "Counting line", kind: "line", line: true, hint: "Drag a line on the floor. Crossings along its arrow count as in." },
  { text: "Queue", kind: "queue", hint: `Cover the floor where people wait. ${AREA}` },
  { text: "Other zone", kind: "plain", hint: `Cover any floor that you want to name. ${AREA}` },
  { text: "Ignore", kind: "ignore", hint: `Cover where movement should not count. ${AREA}` },
  { text: "Staff", kind: "staff", hint: `Cover a place that only staff come from. ${AREA}` },
].map((tool) => ({ line: false, ...tool }));
const EDITING = "Drag the zone or a corner. Drag the middle of an edge to add a corner, and right-click one to remove it.";

const editor = new Editor(byId("zones-stage"));
const toolButtons = TOOLS.map((tool) => {
  const dot = html("i", { class: "dot", colour: ZONE_COLOURS[tool.kind] });
  return button([dot, tool.text], () => editor.take(editor.tool === tool ? null : tool));
});
let items = [];

function itemOf(zone) {
  const rename = ({ target }) => {
    editor.rename(zone, target.value.trim());
    target.value = zone.name;
  };
  const kinds = TOOLS.filter((tool) => tool.line === zone.line).map(({ kind, text }) =>
    html("option", { value: kind, selected: kind === zone.kind ? "" : undefined }, text),
  );
  const kind = html("select", { "aria-label": "Kind", onchange: ({ target }) => editor.changeKind(zone, target.value) }, kinds);
  const flip = zone.line && button("Flip inside", () => editor.edit(() => (zone.side = -zone.side)));
  const onkeydown = ({ key, target }) => key === "Enter" && target.blur(); // so that Ctrl+Z is the editor's again
  const name = html("input", { value: zone.name, "aria-label": "Zone name", maxlength: 100, onchange: rename, onkeydown });
  const [tally, choose] = [html("p", { class: "quiet" }, "…"), () => editor.select(zone)];
  const bar = html("div", { class: "bar" }, name, kind, flip, cross("Delete the zone", () => editor.remove(zone)));
  return { zone, name, tally, element: html("li", { onpointerdown: choose, onfocusin: choose }, bar, tally) };
}

function show() {
  // Rebuilt only when it must be, or a click that ends a renaming would lose its button.
  if (items.length !== state.zones.length || items.some(({ zone }, place) => zone !== state.zones[place])) {
    items = state.zones.map(itemOf);
    fill(byId("zone-list"), items.map(({ element }) => element));
  }
  for (const { zone, name, element } of items) {
    if (name !== document.activeElement) name.value = zone.name;
    element.classList.toggle("selected", zone === editor.selected);
    element.style.setProperty("--colour", ZONE_COLOURS[zone.kind]);
  }
  toolButtons.forEach((element, place) => element.setAttribute("aria-pressed", TOOLS[place] === editor.tool));
  const share = state.paths.length < state.people ? ` ${number(state.paths.length)} of them are drawn, and all are counted.` : "";
  const idle = `The paths of ${people(state.people)}.${share} Draw on the floor: a person is in a zone when their feet are.`;
  byId("hint").textContent = editor.tool?.hint ?? (editor.selected ? EDITING : idle);
  [byId("undo-zones").disabled, byId("redo-zones").disabled] = [!editor.canUndo, !editor.canRedo];
  editor.draw();
}

function tallyOf({ counts = [], visitors, crossings, queue } = {}) {
  const parts = [
    visitors !== undefined && `${people(visitors)} visited it`,
    crossings && `${number(crossings.in)} in · ${number(crossings.out)} out`,
    queue && `${number(queue.waits)} waited`,
    queue?.waits && `median wait ${Math.round(queue.median_s)} s · ${number(queue.abandoned)} left the queue`,
    ...counts.map(([name, count]) => `${number(count)} ${name}`),
  ];
  return parts.filter(Boolean).join(" · ") || "–";
}

function showCounts() {
  items.forEach(({ tally }, place) => (tally.textContent = tallyOf(state.counts?.zones[place])));
  const notes = [...new Set(state.counts?.notes ?? [])];
  fill(byId("notes"), notes.map((note) => html("p", { class: "note" }, note)));
  if (editor.stage.scale) editor.stage.drawPaths();
}

function showSuggestions() {
  const itemFor = (zone) => {
    const settle = (wanted) => () => {
      editor.suggestions = editor.suggestions.filter((other) => other !== zone);
      if (wanted) editor.add({ kind: zone.kind, line: false, points: zone.points, side: 0 });
      showSuggestions();
    };
    const why = zone.kind === "entrance" ? "left or joined the main flow" : "stopped";
    return html(
      "li",
      { colour: ZONE_COLOURS[zone.kind] },
      html("p", { class: "quiet" }, html("b", {}, `${zone.name}, ${zone.kind}: `), `${people(zone.people)} ${why} here.`),
      button("Use", settle(true)),
      cross("Discard", settle(false)),
    );
  };
  fill(byId("suggestions"), editor.suggestions.map(itemFor));
  editor.draw();
}

async function suggest() {
  byId("suggest").disabled = true;
  const found = await ask("suggestions", view()).finally(() => (byId("suggest").disabled = false));
  editor.suggestions = found.map((one, place) => ({
    ...zoneFrom({ ...one, name: String.fromCharCode(65 + place) }),
    people: one.people,
  }));
  if (!found.length) tell("Nobody stops or turns off the main flow in these tracks, so there is nothing to suggest.");
  showSuggestions();
}

byId("tools").append(...toolButtons);
byId("suggest").addEventListener("click", suggest);
byId("undo-zones").addEventListener("click", () => editor.undo());
byId("redo-zones").addEventListener("click", () => editor.redo());
onKeys(byId("zones-view"), (event) => editor.key(event));
for (const change of ["zones", "selected", "settled", "source", "people"]) on(change, show);
on("source", () => editor.stage.showPicture(state.source));
on("counts", showCounts);
