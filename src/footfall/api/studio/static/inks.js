// The Okabe-Ito colours, which colour-blind readers can tell apart.
import { html } from "./dom.js";

export const GREY = "#6b7280";
export const ZONE_INKS = { entrance: "#009e73", window: "#e69f00", plain: "#0072b2", ignore: "#374151", staff: "#cc79a7" };

const SPARE = ["#cc79a7", "#56b4e9", "#111827", "#882255", "#999933", "#332288", "#44aa99", "#a6611a"];
const inks = new Map(
  Object.entries({ entering: "#009e73", exiting: "#d55e00", passing: "#0072b2", browsing: "#e69f00", other: GREY }),
);
const builtIn = inks.size;

export function inkOf(activity) {
  if (!inks.has(activity)) inks.set(activity, SPARE[(inks.size - builtIn) % SPARE.length]);
  return inks.get(activity);
}

export const dotted = (activity) => [html("i", { class: "dot", ink: inkOf(activity) }), activity];
