// Play a moment with one person marked: the video where there is one, or else everyone's paths over the scene.
import { button, fill, html } from "./dom.js";
import { askForFile, ask } from "./server.js";
import { Stage } from "./stage.js";
import { on, sourceNamed, view } from "./state.js";
import { clock } from "./format.js";

const MARK = "#d6008f";
const KEPT_CLIPS = 12;
const clips = new Map();
let encoding = Promise.resolve();

// One is made at a time, and none for a row that has been left by the time that its turn comes.
async function clipOf(person, span, wanted) {
  const question = view({ person, span, source: null });
  const key = JSON.stringify(question);
  if (clips.has(key)) return clips.get(key);
  const turn = encoding.then(async () => {
    if (!clips.has(key) && wanted()) clips.set(key, await askForFile("clip", question));
    if (clips.size > KEPT_CLIPS) clips.delete(clips.keys().next().value);
  });
  encoding = turn.catch(() => {});
  await turn;
  return clips.get(key);
}

export const forgetClips = () => clips.clear();
on("people", forgetClips);

export async function prepare(person, span, wanted) {
  if (!sourceNamed(person[0]).playable) return;
  const { start, end } = await ask("moment", { person, span });
  await clipOf(person, [start, end], wanted);
}

export class Player {
  #moment = null;
  #ticket = 0;
  #elapsed = 0;
  #playing = true;
  #lastTick = 0;

  constructor(element) {
    const picture = html("div", { class: "stage" });
    this.stage = new Stage(picture, () => this.stage.drawZones());
    this.video = Object.assign(html("video", { hidden: "", loop: "", playsinline: "" }), { muted: true });
    this.toggler = button("Pause", () => this.toggle(), { "data-repeats": "" });
    this.slider = html("input", { type: "range", step: "any", "aria-label": "Time", oninput: () => this.#seek() });
    this.readout = html("span", { class: "quiet" });
    this.status = html("span", { class: "quiet" });
    const bar = html("div", { class: "bar" }, this.toggler, this.slider, this.status, this.readout);
    fill(element, picture, this.video, bar);
    requestAnimationFrame((now) => this.#tick(now));
  }

  get source() {
    return this.#moment?.source;
  }

  get time() {
    return (this.#moment?.start ?? 0) + this.#elapsed;
  }

  // Gives the moment, or null if another has been asked for since. The paths play until the clip is ready.
  async play(person, span) {
    // The page names the next person at once, so nothing may be done at the last one's time meanwhile.
    if (this.#moment?.person !== String(person)) this.stop();
    const ticket = ++this.#ticket;
    const moment = await ask("moment", { person, span });
    if (ticket !== this.#ticket) return null;
    // A list that is fetched again must not lose the place at which the user has paused on someone.
    const paused = !this.#playing && this.#moment?.person === String(person) ? this.time : NaN;
    this.#show({ ...moment, source: person[0], person: String(person) });
    if (person[1] && span && paused >= moment.start && paused <= moment.end) {
      this.#elapsed = paused - moment.start;
      this.toggle(false);
    }
    this.stage.showPicture(person[0]);
    const { filmed, playable } = sourceNamed(person[0]);
    this.status.textContent = playable ? "Preparing the video…" : filmed ? "The video cannot be found." : "";
    this.ready = playable ? this.#load(ticket, person, moment) : Promise.resolve();
    return moment;
  }

  stop() {
    this.#ticket++;
    this.#show(null);
    this.status.textContent = this.readout.textContent = "";
    this.stage.wipe();
  }

  toggle(playing = !this.#playing) {
    this.#playing = playing;
    this.toggler.textContent = playing ? "Pause" : "Play";
    if (playing && !this.video.hidden) this.video.play().catch(() => {}); // refused when the clip changes meanwhile
    else this.video.pause();
  }

  #show(moment) {
    [this.#moment, this.#elapsed] = [moment, 0];
    [this.video.hidden, this.stage.element.hidden] = [true, false];
    this.video.pause();
    this.slider.max = moment ? moment.end - moment.start : 0;
    this.stage.drawZones();
    this.toggle(true);
  }

  async #load(ticket, person, { start, end }) {
    const clip = await clipOf(person, [start, end], () => ticket === this.#ticket).finally(() => {
      if (ticket === this.#ticket) this.status.textContent = "";
    });
    if (ticket !== this.#ticket) return;
    URL.revokeObjectURL(this.video.src);
    this.video.src = URL.createObjectURL(clip);
    this.video.currentTime = this.#playing ? 0 : this.#elapsed;
    [this.video.hidden, this.stage.element.hidden] = [false, true];
    this.toggle(this.#playing);
  }

  #seek() {
    this.#elapsed = this.slider.valueAsNumber;
    if (!this.video.hidden) this.video.currentTime = this.#elapsed;
    this.toggle(false);
  }

  #tick(now) {
    const seconds = Math.min((now - this.#lastTick) / 1000, 0.25);
    this.#lastTick = now;
    requestAnimationFrame((next) => this.#tick(next));
    if (!this.#moment) return;
    if (!this.video.hidden) this.#elapsed = this.video.currentTime;
    else if (this.#playing) this.#elapsed = (this.#elapsed + seconds) % (this.#moment.end - this.#moment.start);
    this.slider.value = this.#elapsed;
    this.readout.textContent = clock(this.time);
    if (this.video.hidden) this.#drawPeople();
  }

  #drawPeople() {
    const { stage, time } = this;
    stage.wipe();
    stage.line(this.#moment.path, MARK, 1.5, 0.7);
    drawPeople(stage, this.#moment.people.toSorted((one, other) => one.marked - other.marked), time);
  }
}

export function drawPeople(stage, people, time) {
  for (const { id, marked, from, to, points } of people) {
    if (time < from || (time > to && !marked)) continue;
    const along = Math.min((time - from) / (to - from || 1), 1) * (points.length - 1);
    const [before, after] = [points[Math.floor(along)], points[Math.ceil(along)]];
    const place = before.map((value, axis) => value + (along % 1) * (after[axis] - value));
    const trail = [...points.slice(0, Math.floor(along) + 1), place];
    if (marked) stage.boldLine(trail, MARK);
    else {
      stage.line(trail.slice(-8), "#374151", 1.5, 0.6);
      stage.dot(place, "#374151", 4.5);
    }
    if (id) stage.caption(place, id);
  }
}
