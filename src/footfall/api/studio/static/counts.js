// The strip of counts, kept in step with the zones.
import { byId, fill, html } from "./dom.js";
import { colourOf } from "./colours.js";
import { ask } from "./server.js";
import { announce, on, opening, state, view, zoneFrom } from "./state.js";
import { number, percent } from "./format.js";

const strip = byId("counts");
let [asked, running, waiting] = ["", 0, false];
let [sent, shown] = [0, 0];

const card = (name, value, attributes) => html("div", attributes, html("b", { "data-count": name }, value), name);

function show({ totals }) {
  const formula = `${opening.formula} = ${totals.entered} ÷ (${totals.entered} + ${totals.went_by})`;
  fill(
    strip,
    totals.counts.map(([name, count]) => card(name, number(count), { colour: colourOf(name) })),
    totals.staff > 0 && card("staff, left out", number(totals.staff), {}),
    card("capture rate", percent(totals.capture_rate), { title: formula }),
  );
}

// A new line takes the side that the tracks suggest. Where they suggest none it takes either, and can be flipped.
function settleLines(zones, counts) {
  const unsettled = zones.filter((zone) => zone.line && !zone.side);
  for (const zone of unsettled) zone.side = counts ? zoneFrom(counts.zones[zones.indexOf(zone)]).side : 1;
  if (unsettled.length) announce("settled");
  return unsettled.length > 0;
}

// During a drag only one request is in flight. The request for the drop does not wait for it.
export async function recount({ dragging = false, afresh = false } = {}) {
  const [question, zones] = [view(), [...state.zones]];
  if (!afresh && JSON.stringify(question) === asked) return;
  strip.setAttribute("aria-busy", true);
  waiting = running >= (dragging ? 1 : 2) && (afresh || waiting === "afresh" ? "afresh" : true);
  if (waiting) return;
  const ticket = ++sent;
  asked = JSON.stringify(question);
  running++;
  const answer = await ask("counts", question).catch((error) => error);
  running--;
  if (ticket > shown) {
    shown = ticket;
    state.counts = answer instanceof Error ? null : answer;
    if (state.counts) show(answer);
    else fill(strip, html("p", { class: "note", role: "alert" }, answer.message));
    if (settleLines(zones, state.counts)) waiting ||= true;
    announce("counts");
  }
  if (waiting) {
    const again = { dragging: true, afresh: waiting === "afresh" };
    waiting = false;
    recount(again);
  }
  if (!running) strip.setAttribute("aria-busy", false);
}

on("dragged", () => recount({ dragging: true }));
on("zones", () => recount());
on("source", () => recount());
