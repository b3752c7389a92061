// The strip of counts, kept in step with the zones and the corrections.
import { byId, fill, html } from "./dom.js";
import { ZONE_COLOURS, colourOf } from "./colours.js";
import { ask } from "./server.js";
import { announce, loadPaths, on, opening, state, view, zoneFrom } from "./state.js";
import { number, percent } from "./format.js";

const SHOP_FRONT = ["entering", "exiting", "passing", "browsing"];
const strip = byId("counts");
let [asked, running, waiting] = ["", 0, false];
let [sent, shown] = [0, 0];

// `found` is the figure before any correction, which is shown beside the name where it differs.
function card(name, value, attributes, found = value) {
  return html("div", attributes, html("b", { "data-count": name }, value), name, found !== value && html("small", {}, `found ${found}`));
}

function zoneCards({ name, kind, crossings, queue }) {
  const colour = ZONE_COLOURS[kind];
  if (queue) return card(`${name}: waited`, number(queue.waits), { colour });
  return Object.entries(crossings ?? {}).map(([way, count]) => card(`${name}: ${way}`, number(count), { colour }));
}

function show({ totals, found, actions, zones, shop_front }) {
  const formula = `${opening.formula} = ${totals.entered} ÷ (${totals.entered} + ${totals.went_by})`;
  const [before, indoors] = [new Map(found.counts), !shop_front && zones.length > 0];
  const activityCard = ([name, count]) => card(name, number(count), { colour: colourOf(name) }, number(before.get(name) ?? 0));
  fill(
    strip,
    totals.counts.filter(([name, count]) => count || !indoors || !SHOP_FRONT.includes(name)).map(activityCard),
    actions.map(([name, count]) => card(before.has(name) ? `${name} (action)` : name, number(count), { colour: colourOf(name) })),
    zones.map(zoneCards),
    totals.staff > 0 && card("staff, left out", number(totals.staff), {}),
    (!indoors || totals.capture_rate !== null) &&
      card("capture rate", percent(totals.capture_rate), { title: formula }, percent(found.capture_rate)),
  );
}

// A new line takes the side that the tracks suggest. Where they suggest none it takes either, and can be flipped.
function settleLines(zones, counts) {
  const unsettled = zones.filter((zone) => zone.line && !zone.side);
  for (const zone of unsettled) zone.side = counts ? zoneFrom(counts.zones[zones.indexOf(zone)]).side : 1;
  if (unsettled.length) announce("settled");
  return unsettled.length > 0;
}

async function count() {
  const [question, zones, ticket] = [view(), [...state.zones], ++sent];
  asked = JSON.stringify(question);
  const answer = await ask("counts", question).catch((error) => error);
  if (ticket < shown) return;
  shown = ticket;
  state.counts = answer instanceof Error ? null : answer;
  if (state.counts) show(answer);
  else fill(strip, html("p", { class: "note", role: "alert" }, answer.message));
  if (settleLines(zones, state.counts)) await count();
  else if (await peopleChanged()) announce("people");
  announce("counts");
}

// A merge or a split, here or in another tab, gives people other numbers and paths.
async function peopleChanged() {
  const changed = opening.sources.filter(({ name, people }) => people !== (state.counts?.tracked[name] ?? people));
  for (const source of changed) source.people = state.counts.tracked[source.name];
  if (changed.length) await loadPaths();
  return changed.length > 0;
}

// During a drag only one request is in flight. Any other does not wait for it. `afresh` is for when the zones are the
// same, and something else has changed.
export async function recount({ dragging = false, afresh = false } = {}) {
  if (!afresh && JSON.stringify(view()) === asked) return;
  strip.setAttribute("aria-busy", true);
  waiting = !afresh && running >= (dragging ? 1 : 2);
  if (waiting) return;
  running++;
  await count().finally(() => running--);
  if (waiting) {
    waiting = false;
    recount({ dragging: true });
  }
  if (!running) strip.setAttribute("aria-busy", false);
}

on("dragged", () => recount({ dragging: true }));
on("zones", () => recount());
on("source", () => recount());

// Another tab may have changed things meanwhile.
addEventListener("focus", () => state.counts && recount({ afresh: true }).then(() => announce("focus")));
