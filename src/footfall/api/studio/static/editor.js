// Draw and drag zones with the pointer and the keys.
import { fill, svg } from "./dom.js";
import { ZONE_COLOURS } from "./colours.js";
import { freeName, isAutomatic, rename } from "./zone-names.js";
import { Stage } from "./stage.js";
import { announce, state } from "./state.js";

const CLICK_PIXELS = 8;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

export class Editor {
  selected = null;
  tool = null; // {kind, line}, while a zone is being drawn
  suggestions = [];
  #done = [];
  #undone = [];
  #undoneCorners = [];
  #corners = [];
  #pointer = null;
  #press = null;

  constructor(element) {
    this.stage = new Stage(element, () => {
      this.stage.drawPaths();
      this.draw();
    });
    element.addEventListener("pointerdown", (event) => event.button === 0 && this.#down(event));
    element.addEventListener("pointermove", (event) => this.#move(this.stage.pointOf(event)));
    element.addEventListener("pointerup", (event) => this.#up(this.stage.pointOf(event)));
    element.addEventListener("pointercancel", () => this.#up(this.#pointer));
    element.addEventListener("contextmenu", (event) => this.#removeCorner(event));
  }

  // Make a change that can be undone.
  edit(change) {
    this.#remember();
    change();
    announce("zones");
  }

  get canUndo() {
    return this.#corners.length + this.#done.length > 0;
  }

  get canRedo() {
    return this.#undoneCorners.length > 0 || (this.#undone.length > 0 && !this.#corners.length);
  }

  // While an area is being clicked out, a step is one of its corners.
  undo() {
    if (this.#corners.length) this.#undoneCorners.push(this.#corners.pop());
    else this.#travel(this.#done, this.#undone);
    announce("zones");
  }

  redo() {
    if (this.#undoneCorners.length) this.#corners.push(this.#undoneCorners.pop());
    else if (!this.#corners.length) this.#travel(this.#undone, this.#done);
    announce("zones");
  }

  add(zone) {
    this.selected = { ...zone, name: freeName(zone.kind) };
    this.edit(() => state.zones.push(this.selected));
  }

  rename(zone, name) {
    if (name && name !== zone.name) this.edit(() => rename(zone, name, zone.kind));
  }

  // A name that only says the kind follows it.
  changeKind(zone, kind) {
    this.edit(() => rename(zone, isAutomatic(zone) ? freeName(kind) : zone.name, kind));
  }

  remove(zone) {
    this.selected = null;
    this.edit(() => (state.zones = state.zones.filter((other) => other !== zone)));
  }

  select(zone) {
    this.selected = zone;
    announce("selected");
  }

  take(tool) {
    [this.tool, this.#corners, this.#undoneCorners, this.#press] = [tool, [], [], null];
    this.stage.element.classList.toggle("drawing", Boolean(tool));
    this.select(null);
  }

  // Whether the key meant something.
  key({ key, ctrlKey, metaKey, shiftKey }) {
    const command = (ctrlKey || metaKey) && key.toLowerCase();
    if (key === "Escape") this.take(null);
    else if (key === "Enter" && this.#corners.length >= 3) this.#finish(this.#corners);
    else if (command === "y" || (command === "z" && shiftKey)) this.redo();
    else if (command === "z") this.undo();
    else if (!this.selected) return false;
    else if (key === "Delete" || key === "Backspace") this.remove(this.selected);
    else if (key in ARROWS) {
      const by = ARROWS[key].map((way) => (way * (shiftKey ? 10 : 2)) / this.stage.scale);
      this.edit(() => (this.selected.points = this.#shifted(this.selected.points, by)));
    } else return false;
    return true;
  }

  draw() {
    const { stage } = this;
    // Small zones are above large ones, so that each can be reached.
    const extent = (zone) => Math.max(...zone.points.map((point) => stage.pixelsApart(point, zone.points[0])));
    const zones = state.zones.toSorted((one, other) => one.line - other.line || extent(other) - extent(one));
    const draft = this.#draft();
    fill(
      stage.overlay,
      this.suggestions.map((zone) => stage.shapeOf(zone, "draft")),
      zones.map((zone) => stage.shapeOf(zone, zone === this.selected ? "selected" : "", this.#data(zone))),
      this.selected && this.#handles(this.selected),
      draft && stage.shapeOf({ ...this.tool, name: "", side: 0, points: draft }, "draft"),
      this.#corners.map((corner) => this.#handle(corner, 4, { colour: ZONE_COLOURS[this.tool.kind] })),
    );
  }

  #remember() {
    this.#done.push(structuredClone({ zones: state.zones, activities: state.activities }));
    this.#undone = [];
  }

  #travel(from, to) {
    if (!from.length) return;
    to.push({ zones: state.zones, activities: state.activities });
    Object.assign(state, from.pop());
    [this.selected, this.#undoneCorners] = [null, []];
  }

  #data(zone) {
    return { "data-zone": state.zones.indexOf(zone) };
  }

  #handle(point, r, attributes) {
    const [cx, cy] = this.stage.toPage(point);
    return svg("circle", { cx, cy, r, ...attributes });
  }

  #handles(zone) {
    const { points } = zone;
    const own = { colour: ZONE_COLOURS[zone.kind], ...this.#data(zone) };
    const middles = points.flatMap((point, place) => {
      const next = points[(place + 1) % points.length];
      if (zone.line || this.stage.pixelsApart(point, next) < 40) return [];
      const middle = point.map((value, axis) => (value + next[axis]) / 2);
      return this.#handle(middle, 4.5, { ...own, class: "between", "data-after": place });
    });
    return [middles, points.map((point, place) => this.#handle(point, 6, { ...own, "data-corner": place }))];
  }

  #shifted(points, [dx, dy]) {
    return points.map(([x, y]) => this.stage.rounded([x + dx, y + dy]));
  }

  #near(one, other) {
    return this.stage.pixelsApart(one, other) < CLICK_PIXELS;
  }

  // A drag makes a rectangle or a line, and clicks make corners.
  #draft() {
    if (!this.tool || !this.#pointer) return null;
    if (this.#corners.length) return [...this.#corners, this.#pointer];
    if (!this.#press || this.#near(this.#press.at, this.#pointer)) return null;
    const [[x0, y0], [x1, y1]] = [this.#press.at, this.#pointer];
    return this.tool.line ? [[x0, y0], [x1, y1]] : [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
  }

  #finish(points) {
    const { kind, line } = this.tool;
    this.take(null);
    this.add({ kind, line, points, side: 0 });
  }

  #down(event) {
    const { zone: place, corner, after } = event.target.dataset;
    const zone = this.tool ? null : (state.zones[place] ?? null);
    this.#pointer = this.stage.pointOf(event);
    this.#press = { at: this.#pointer, zone, corner, after, points: zone?.points };
    this.stage.element.setPointerCapture(event.pointerId);
    if (!this.tool) this.select(zone);
  }

  #move(point) {
    this.#pointer = point;
    const press = this.#press;
    if (this.tool) this.draw();
    if (!press?.zone || (!press.moved && this.stage.pixelsApart(press.at, point) < 2)) return;
    if (!press.moved) this.#remember();
    press.moved = true;
    const { zone, corner, after, points, at } = press;
    if (corner) zone.points = points.with(Number(corner), point);
    else if (after) zone.points = points.toSpliced(Number(after) + 1, 0, point);
    else zone.points = this.#shifted(points, [point[0] - at[0], point[1] - at[1]]);
    this.draw();
    announce("dragged");
  }

  #up(point) {
    const [press, corners, draft] = [this.#press, this.#corners, this.#draft()];
    this.#press = null;
    if (press?.moved) announce("zones");
    if (!press || !this.tool) return;
    const again = corners.length > 0 && (this.#near(point, corners[0]) || this.#near(point, corners.at(-1)));
    if (draft && !corners.length) this.#finish(draft);
    else if (again && corners.length >= 3) this.#finish(corners);
    else if (!again && corners.push(point) === 2 && this.tool.line) this.#finish(corners);
    this.#undoneCorners = [];
    announce("selected");
  }

  #removeCorner(event) {
    const [{ corner }, zone] = [event.target.dataset, this.selected];
    if (!corner) return;
    event.preventDefault();
    if (zone.points.length > (zone.line ? 2 : 3)) this.edit(() => (zone.points = zone.points.toSpliced(Number(corner), 1)));
  }
}
