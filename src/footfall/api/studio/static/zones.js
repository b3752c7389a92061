// The Zones view: the tools, the list of zones, and suggestions.
import { button, byId, cross, fill, html, onKeys } from "./dom.js";
import { Editor } from "./editor.js";
import { ZONE_COLOURS } from "./colours.js";
import { tell } from "./messages.js";
import { ask } from "./server.js";
import { on, opening, state, view, zoneFrom } from "./state.js";
import { number, people } from "./format.js";

const AREA = "Drag a rectangle, or click each corner and then the first again. Esc gives up.";
const TOOLS = [
  { text: "Entrance", kind: "entrance", hint: `Cover all the floor that counts as inside the shop. ${AREA}` },
  { text: "Entrance line", kind: "entrance", line: true, hint: "Drag a line on the floor, right across the doorway." },
  { text: "Window", kind: "window", hint: `Cover the floor where people stand to look. ${AREA}` },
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
  const rename = ({ target }) => editor.edit(() => (target.value = zone.name = target.value.trim() || zone.name));
  const kinds = TOOLS.filter((tool) => tool.line === zone.line).map(({ kind, text }) =>
    html("option", { value: kind, selected: kind === zone.kind ? "" : undefined }, text),
  );
  const kind = zone.line
    ? button("Flip inside", () => editor.edit(() => (zone.side = -zone.side)))
    : html("select", { "aria-label": "Kind", onchange: ({ target }) => editor.edit(() => (zone.kind = target.value)) }, kinds);
  const name = html("input", { value: zone.name, "aria-label": "Zone name", maxlength: 100, onchange: rename });
  const [tally, choose] = [html("p", { class: "quiet" }, "…"), () => editor.select(zone)];
  const bar = html("div", { class: "bar" }, name, kind, cross("Delete the zone", () => editor.remove(zone)));
  return { zone, tally, element: html("li", { onpointerdown: choose, onfocusin: choose }, bar, tally) };
}

function show() {
  // Rebuilt only when it must be, or a click that ends a renaming would lose its button.
  if (items.length !== state.zones.length || items.some(({ zone }, place) => zone !== state.zones[place])) {
    items = state.zones.map(itemOf);
    fill(byId("zone-list"), items.map(({ element }) => element));
  }
  for (const { zone, element } of items) {
    element.classList.toggle("selected", zone === editor.selected);
    element.style.setProperty("--colour", ZONE_COLOURS[zone.kind]);
  }
  toolButtons.forEach((element, place) => element.setAttribute("aria-pressed", TOOLS[place] === editor.tool));
  const share = state.paths.length < state.people ? ` ${number(state.paths.length)} of them are drawn, and all are counted.` : "";
  const idle = `The paths of ${people(state.people)}.${share} Draw on the floor: a person is in a zone when their feet are.`;
  byId("hint").textContent = editor.tool?.hint ?? (editor.selected ? EDITING : idle);
  byId("undo-zones").disabled = !editor.history.length;
  editor.draw();
}

function showCounts() {
  items.forEach(({ tally }, place) => {
    const { counts = [], visitors = null } = state.counts?.zones[place] ?? {};
    const parts = counts.map(([name, count]) => `${number(count)} ${name}`);
    tally.textContent = [...(visitors === null ? [] : [`${people(visitors)} set foot in it`]), ...parts].join(" · ") || "–";
  });
  const notes = [...new Set([...opening.notes, ...(state.counts?.notes ?? [])])];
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
onKeys(byId("zones-view"), (event) => editor.key(event));
for (const change of ["zones", "selected", "settled", "source"]) on(change, show);
on("source", () => editor.stage.showPicture(state.source));
on("counts", showCounts);
