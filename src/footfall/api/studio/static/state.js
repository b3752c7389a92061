// What all the views share. A zone is {name, kind, points, line, side}; `side` says which side of a line is inside.
import { ask, headers } from "./server.js";

export const opening = await ask(`opening${location.search}`);
headers["Footfall-Analysis"] = opening.analysis;

export const state = {
  zones: opening.scene.zones.map(zoneFrom),
  activities: opening.scene.activities,
  source: null,
  paths: [],
  people: 0,
  counts: null,
};

const events = new EventTarget();
export const on = (name, listener) => events.addEventListener(name, listener);
export const announce = (name) => events.dispatchEvent(new Event(name));

export const sourceNamed = (name) => opening.sources.find((source) => source.name === name);

// A person's number, and their source's where several are shown.
export function whoIs({ source, person_id }) {
  const place = opening.sources.indexOf(sourceNamed(source)) + 1;
  return opening.sources.length > 1 ? `${person_id} in #${place}` : person_id;
}

// The middle between a line's ends, and a quarter of its length at right angles to it.
export function across({ points }) {
  const [[x0, y0], [x1, y1]] = [points[0], points.at(-1)];
  return { x: (x0 + x1) / 2, y: (y0 + y1) / 2, dx: (y0 - y1) / 4, dy: (x1 - x0) / 4 };
}

// A line that has been left alone keeps the very point that its file has for its inside.
function shapeOf({ points, side }) {
  return JSON.stringify([points, side]);
}

export function zoneFrom({ name, kind, polygon, line, inside }) {
  const zone = { name: name ?? kind, kind, points: polygon ?? line, line: Boolean(line), side: 0 };
  if (inside) {
    const { x, y, dx, dy } = across(zone);
    zone.side = (inside[0] - x) * dx + (inside[1] - y) * dy < 0 ? -1 : 1;
    zone.stored = { inside, shape: shapeOf(zone) };
  }
  return zone;
}

function asInFile(zone) {
  const { name, kind, points, side } = zone;
  if (!zone.line) return { name, kind, polygon: points };
  if (zone.stored?.shape === shapeOf(zone)) return { name, kind, line: points, inside: zone.stored.inside };
  const { x, y, dx, dy } = across(zone);
  return { name, kind, line: points, inside: side ? [x + side * dx, y + side * dy] : null };
}

// Goes with every request whose answer depends on the zones.
export const view = (more = {}) => ({
  camera: opening.camera,
  zones: state.zones.map(asInFile),
  activities: state.activities,
  source: state.source,
  ...more,
});

export async function loadPaths() {
  const name = state.source;
  const { paths, people } = await ask("paths", view());
  if (state.source === name) Object.assign(state, { paths, people });
}

export async function showSource(name) {
  state.source = name;
  await loadPaths();
  if (state.source === name) announce("source");
}
