// The names of zones, and the scene's own activities, whose steps refer to zones by name or by kind.
import { state } from "./state.js";

const stemOf = (kind) => (kind === "plain" ? "zone" : kind);

function unused(stem, others) {
  let name = stem;
  for (let uses = 2; others.some((other) => other.name === name); uses++) name = `${stem} ${uses}`;
  return name;
}

export const freeName = (kind) => unused(stemOf(kind), state.zones);

export const isAutomatic = ({ name, kind }) => [kind, stemOf(kind)].includes(name.replace(/ \d+$/, ""));

// Steps that would be left with no zone follow this one to its new name.
export function rename(zone, name, kind) {
  const earlier = [zone.name, zone.kind];
  Object.assign(zone, { kind, name: unused(name, state.zones.filter((other) => other !== zone)) });
  const lost = earlier.filter((word) => !state.zones.some((one) => one.name === word || one.kind === word));
  for (const step of state.activities.flatMap((activity) => activity.steps)) {
    for (const key of ["in", "not_in"]) step[key] &&= step[key].map((word) => (lost.includes(word) ? zone.name : word));
  }
}
