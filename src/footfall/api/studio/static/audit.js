// The Audit view: the user taps a key for each person in and out, without seeing footfall's answer.
import { recount } from "./counts.js";
import { byId, fill, html, onKeys, options } from "./dom.js";
import { clock, several } from "./format.js";
import { ask } from "./server.js";
import { on, opening, sourceNamed, view, zoneFrom } from "./state.js";
import { StretchPlayer } from "./stretch-player.js";

const element = byId("audit-view");
const player = new StretchPlayer(byId("audit-stage"), showPlayer);
// `answer` is the server's last, and `stretch` the one that is being tapped, if any.
let [answer, stretch, taps, busy] = [null, null, [], false];

// A stretch goes to the server once it has been watched to its end. Until then the tab keeps it, through a reload.
const keyOf = ({ source, start }) => JSON.stringify(["audit", answer.door, source, start]);
const keep = () => stretch && sessionStorage.setItem(keyOf(stretch), JSON.stringify({ taps, time: player.time }));
const kept = (one) => JSON.parse(sessionStorage.getItem(keyOf(one)));

function setText(id, text) {
  if (byId(id).textContent !== text) byId(id).textContent = text;
}

function showPlayer() {
  const { time, ended, waiting, playing } = player;
  byId("audit-played").value = (time - stretch.start) / (stretch.end - stretch.start);
  byId("audit-next").disabled = !ended || busy;
  setText("audit-play", playing && !ended ? "Pause" : "Play");
  setText("audit-time", `${clock(Math.ceil((stretch.end - time) / player.speed))} left`);
  const running = waiting ? "Preparing…" : playing ? "Playing. Space pauses." : "Press Space to play.";
  setText("audit-status", ended ? "That is the end of this stretch. Press Enter." : running);
}

function showTaps() {
  fill(byId("taps"), taps.map(({ direction, time }) => html("span", { class: "chip" }, `${direction} ${clock(time)}`)));
  byId("tap-undo").disabled = !taps.length;
  keep();
}

function showOutcome({ watched, goal, outcome: { sentence, percentages } }) {
  const [accuracy, low, high] = percentages ?? [];
  const figure = html("p", {}, html("strong", {}, `Accuracy ${accuracy}%`), html("br"), `95% interval ${low}% to ${high}%`);
  fill(byId("audit-outcome"), percentages && figure, html("p", {}, sentence));
  byId("audit-more").textContent = `Watch ${several(goal - watched, "more stretch", "more stretches")}, to narrow the interval`;
  byId("audit-more").hidden = goal === watched;
}

function showDoors({ doors, door }) {
  const named = new Set(doors.map(([camera]) => camera)).size > 1;
  const nameOf = ([camera, line]) => `${named ? `${camera}: ` : ""}${line ?? "All entrances"}`;
  fill(byId("audit-door"), options(doors.map((one) => [JSON.stringify(one), nameOf(one)])));
  Object.assign(byId("audit-door"), { value: JSON.stringify(door), hidden: doors.length < 2 });
}

function hintFor({ source }) {
  const staff = answer.is_line ? "Leave out staff." : "You may tap staff or not.";
  const tracks = "These are the tracker's people, so anyone whom it missed is not shown.";
  return `Tap once for each person, as they cross. ${staff} ${sourceNamed(source).filmed ? "" : tracks}`;
}

// `goOn` plays the next stretch even if a round is done.
function show(goOn = false) {
  const { audit, door } = answer;
  const zones = (answer.zones ?? []).map(zoneFrom);
  stretch = audit?.next && (goOn || !audit.outcome || kept(audit.next)) ? audit.next : null;
  const visible = {
    "audit-intro": !audit,
    "audit-no-door": !door,
    "audit-begin": door,
    "audit-tapping": stretch,
    "audit-controls": stretch,
    "audit-done": audit && !stretch,
    "audit-afresh": audit,
  };
  for (const [id, wanted] of Object.entries(visible)) byId(id).hidden = !wanted;
  showDoors(answer);
  setText("audit-progress", stretch ? `Stretch ${audit.watched + 1} of ${audit.goal}` : "Audit");
  fill(byId("audit-outcome"));
  if (audit && !stretch) showOutcome(audit);
  if (!stretch) return player.showScene(opening.sources[0].name, zones);
  const earlier = kept(stretch) ?? { taps: [], time: stretch.start };
  taps = earlier.taps;
  player.load(stretch, zones, earlier.time);
  setText("audit-hint", hintFor(stretch));
  showTaps();
}

function leave() {
  keep();
  stretch = null;
  player.showScene(opening.sources[0].name, []);
}

async function request(name, more = {}, done = () => {}) {
  busy = true;
  const door = JSON.parse(sessionStorage.getItem("audit-door"));
  const latest = await ask(name, view({ door, ...more })).finally(() => (busy = false));
  leave();
  done();
  answer = latest;
  if (!element.hidden) show();
}

function tap(direction) {
  taps.push({ direction, time: player.time, speed: player.speed });
  showTaps();
}

function undo() {
  taps.pop();
  showTaps();
}

function watchAgain() {
  [taps, player.time] = [[], stretch.start];
  keep();
  show(true);
}

async function saveAndGoOn() {
  if (!player.ended) return;
  const [{ number, start }, key] = [stretch, keyOf(stretch)];
  await request("taps", { number, start, taps }, () => sessionStorage.removeItem(key));
  if (stretch) player.toggle(true);
  await recount({ afresh: true }); // which tells whether the folder's report is behind
}

async function beginAfresh() {
  if (!confirm("Discard this audit's taps, and draw new stretches?")) return;
  const key = answer.audit.next && keyOf(answer.audit.next);
  await request("begin-audit", { afresh: true }, () => sessionStorage.removeItem(key));
  await recount({ afresh: true });
}

const CLICKS = {
  "tap-in": () => tap("in"),
  "tap-out": () => tap("out"),
  "tap-undo": undo,
  "audit-play": () => player.toggle(),
  "audit-again": watchAgain,
  "audit-next": saveAndGoOn,
  "audit-begin": () => request("begin-audit"),
  "audit-more": () => show(true),
  "audit-afresh": beginAfresh,
};
const KEYS = { i: "tap-in", o: "tap-out", u: "tap-undo", " ": "audit-play", enter: "audit-next" };

// Each control lets go of the focus, or Space and Enter would press it again.
for (const [id, act] of Object.entries(CLICKS)) {
  byId(id).addEventListener("click", () => {
    byId(id).blur();
    if (!busy) act();
  });
}

onKeys(element, ({ key, ctrlKey, metaKey, altKey, shiftKey, repeat, target }) => {
  const id = ctrlKey || metaKey ? key.toLowerCase() === "z" && !shiftKey && "tap-undo" : KEYS[key.toLowerCase()];
  const tabbedTo = key === "Enter" && target.matches("button");
  if (!stretch || !id || altKey || tabbedTo) return false;
  if (!repeat && !busy) CLICKS[id](); // a key that is held is one tap
  return true;
});

const speed = byId("audit-speed");
speed.value = sessionStorage.getItem("audit-speed") ?? speed.value;
player.speed = Number(speed.value);
speed.addEventListener("change", () => {
  speed.blur();
  sessionStorage.setItem("audit-speed", (player.speed = Number(speed.value)));
});
byId("audit-door").addEventListener("change", ({ target }) => {
  target.blur();
  sessionStorage.setItem("audit-door", target.value);
  request("audit");
});

// Nothing plays while nobody can see it.
document.addEventListener("visibilitychange", () => {
  player.toggle(false);
  keep();
});
addEventListener("pagehide", keep);
on("view", () => (element.hidden ? stretch && leave() : request("audit")));
