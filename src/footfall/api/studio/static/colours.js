// The Okabe-Ito colours, which colour-blind readers can tell apart.
import { html } from "./dom.js";

export const GREY = "#6b7280";
export const ZONE_COLOURS = { entrance: "#009e73", window: "#e69f00", plain: "#0072b2", ignore: "#374151", staff: "#cc79a7", line: "#882255", queue: "#332288" };

const SPARE = ["#cc79a7", "#56b4e9", "#111827", "#882255", "#999933", "#332288", "#44aa99", "#a6611a"];
const colours = new Map(
  Object.entries({ entering: "#009e73", exiting: "#d55e00", passing: "#0072b2", browsing: "#e69f00", other: GREY }),
);
const builtIn = colours.size;

export function colourOf(activity) {
  if (!colours.has(activity)) colours.set(activity, SPARE[(colours.size - builtIn) % SPARE.length]);
  return colours.get(activity);
}

export const dotted = (activity) => [html("i", { class: "dot", colour: colourOf(activity) }), activity];
