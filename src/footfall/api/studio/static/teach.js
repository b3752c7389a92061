// The Teach view: choose people, name what they do, and train.
import { recount } from "./counts.js";
import { button, byId, cross, fill, html } from "./dom.js";
import { dotted, colourOf } from "./colours.js";
import { UserError, clearMessage } from "./messages.js";
import { Player, forgetClips } from "./player.js";
import { modelPanel } from "./scores.js";
import { ask } from "./server.js";
import { Stage } from "./stage.js";
import { announce, on, opening, sourceNamed, state, view, whoIs } from "./state.js";
import { clock } from "./format.js";

const [POLL_MS, PICK_PIXELS] = [250, 25];
const element = byId("teach-view");
const stage = new Stage(byId("teach-stage"), draw);
const player = new Player(byId("teach-player"));
let [person, path, examples] = [null, null, []];

function draw() {
  if (!stage.scale) return;
  stage.drawPaths(0.6);
  stage.drawZones();
  for (const { source, person_id, label } of examples) {
    const own = state.paths.find((one) => one.source === source && one.person_id === person_id);
    if (own) stage.line(own.points, colourOf(label), 3);
  }
  if (path) stage.boldLine(path, "#d6008f");
}

function pixelsFrom([x, y], points) {
  const fromEdge = ([x1, y1], place) => {
    const [x0, y0] = points[Math.max(place - 1, 0)];
    const share = ((x - x0) * (x1 - x0) + (y - y0) * (y1 - y0)) / ((x1 - x0) ** 2 + (y1 - y0) ** 2 || 1);
    const held = Math.min(Math.max(share, 0), 1);
    return stage.pixelsApart([x, y], [x0 + held * (x1 - x0), y0 + held * (y1 - y0)]);
  };
  return Math.min(...points.map(fromEdge));
}

function pick(event) {
  const distances = state.paths.map(({ points }) => pixelsFrom(stage.pointOf(event), points));
  const least = Math.min(...distances);
  const nearest = state.paths[distances.indexOf(least)];
  if (least < PICK_PIXELS) return choose([nearest.source, nearest.person_id]);
}

function showExtent() {
  byId("span").hidden = !byId("stretch").checked;
}

const setTime = (id, seconds) => (byId(id).value = seconds.toFixed(1));

async function choose(chosen, span = null) {
  const { name, people, playable } = sourceNamed(chosen[0]);
  [person, path] = [chosen, null];
  [byId("person").value, byId("from").value, byId("to").value] = [chosen[1], "", ""];
  byId("whose").textContent = `of ${people}${opening.sources.length > 1 ? ` in #${opening.sources.indexOf(sourceNamed(name)) + 1}` : ""}`;
  byId("extent").hidden = !playable;
  if (span || !playable) byId(span && playable ? "stretch" : "whole").checked = true;
  showExtent();
  const moment = await player.play(chosen, span);
  if (!moment) return;
  path = moment.path;
  ["from", "to"].forEach((id, place) => byId(id).value || setTime(id, (span ?? moment.stay)[place]));
  draw();
}

function stepPerson(by) {
  const sources = opening.sources.filter(({ name, people }) => people && (state.source ?? name) === name);
  if (!sources.length) return;
  const place = sources.findIndex(({ name }) => name === person?.[0]);
  if (place < 0) return choose([sources[0].name, 1]);
  const [wanted, next] = [person[1] + by, sources.at((place + by) % sources.length)];
  if (wanted >= 1 && wanted <= sources[place].people) return choose([person[0], wanted]);
  return choose([next.name, by > 0 ? 1 : next.people]);
}

function chosenSpan() {
  const span = [byId("from").valueAsNumber, byId("to").valueAsNumber];
  if (!(span[1] > span[0])) throw new UserError("The time span must end after it starts.");
  return span;
}

async function send(name, body) {
  const answer = await ask(name, body);
  if (answer?.question) return confirm(answer.question) && send(name, { ...body, sure: true });
  clearMessage();
  await load();
}

async function label(name) {
  if (!person) throw new UserError("Nobody was seen in this footage, so there is nobody to name.");
  await send("label", { person, label: name, span: byId("stretch").checked ? chosenSpan() : null });
}

function chipOf({ id, source, person_id, span }) {
  const text = `person ${whoIs({ source, person_id })}${span ? `, ${clock(span[0])}–${clock(span[1])}` : ""}`;
  const elsewhere = person_id && !sourceNamed(source);
  const whose = elsewhere
    ? `person ${person_id} in ${source}`
    : person_id
    ? button(text, () => choose([source, person_id], span), { class: "plain", title: source })
    : `someone in ${source} who is no longer found`;
  return html("span", { class: "chip" }, whose, cross("Remove the example", () => send("unlabel", { id })));
}

async function load() {
  const lessons = await ask("lessons", view());
  examples = lessons.examples;
  const groups = Map.groupBy(examples, (one) => one.label);
  const names = new Set([...groups.keys(), "something else"]);
  fill(byId("names"), [...names].map((name) => button(dotted(name), () => label(name))));
  fill(byId("examples"), [...groups].map(([name, own]) => html("li", {}, html("b", {}, dotted(name)), own.map(chipOf))));
  fill(byId("models"), lessons.models.map((model) => modelPanel(model, choose)));
  fill(byId("unused"), lessons.unused.map((note) => html("p", { class: "note" }, `Left out of training. ${note}`)));
  byId("forget").hidden = !lessons.models.length;
  draw();
}

async function follow() {
  byId("train").disabled = true;
  try {
    for (let job; (job = await ask("training")); await new Promise((resolve) => setTimeout(resolve, POLL_MS))) {
      if (job.error) throw new UserError(job.error);
      if (!job.busy) return;
      byId("training").textContent = `${job.step}… ${job.share === null ? "" : `${Math.round(100 * job.share)}%`}`;
    }
  } finally {
    [byId("train").disabled, byId("training").textContent] = [false, ""];
  }
}

async function showOutcome() {
  await follow();
  forgetClips();
  await recount({ afresh: true });
  announce("models");
}

const changeModels = (name) => async () => {
  await ask(name, {});
  clearMessage();
  await showOutcome();
};

const CLICKS = {
  "teach-stage": pick,
  "previous-person": () => stepPerson(-1),
  "next-person": () => stepPerson(1),
  "from-now": () => setTime("from", player.time),
  "to-now": () => setTime("to", player.time),
  "play-span": async () => choose(person, chosenSpan()),
  extent: showExtent,
  train: changeModels("train"),
  forget: changeModels("forget"),
};
for (const [id, act] of Object.entries(CLICKS)) byId(id).addEventListener("click", act);
byId("person").addEventListener("change", ({ target }) => {
  if (person) choose([person[0], Math.min(Math.max(Math.round(target.value), 1), sourceNamed(person[0]).people)]);
});
byId("naming").addEventListener("submit", async (event) => {
  event.preventDefault();
  await label(byId("name").value);
});

function begin() {
  if (element.hidden) return player.stop();
  stage.showPicture(state.source);
  if (person && (state.source ?? person[0]) === person[0]) choose(person);
  else stepPerson(1);
}

ask("training").then((job) => job.busy && showOutcome()); // it may have begun before this page was loaded
on("people", () => {
  person = null;
  begin();
});
on("view", begin);
on("source", begin);
for (const change of ["view", "counts"]) on(change, () => !element.hidden && state.counts && load());
