// A picture of the scene, with a canvas for paths and an SVG for zones, both in the page's pixels.
import { fill, html, svg } from "./dom.js";
import { GREY, ZONE_COLOURS, colourOf } from "./colours.js";
import { across, opening, sourceNamed, state } from "./state.js";

const [left, top, right, bottom] = opening.frame;
document.documentElement.style.setProperty("--shape", (right - left) / (bottom - top));

export class Stage {
  constructor(element, redraw) {
    this.element = element;
    [this.picture, this.canvas, this.overlay] = [html("img", { alt: "", hidden: "" }), html("canvas"), svg("svg")];
    fill(element, this.picture, this.canvas, this.overlay);
    this.scale = 0;
    new ResizeObserver(([{ contentRect }]) => {
      this.scale = contentRect.width / (right - left);
      this.canvas.width = contentRect.width * devicePixelRatio;
      this.canvas.height = contentRect.height * devicePixelRatio;
      const [x, y] = this.toPage([0, 0]);
      const [width, height] = (opening.scene.size ?? [0, 0]).map((side) => side * this.scale);
      Object.assign(this.picture.style, { left: `${x}px`, top: `${y}px`, width: `${width}px`, height: `${height}px` });
      if (this.scale) redraw();
    }).observe(element);
  }

  showPicture(name) {
    const source = sourceNamed(name) ?? opening.sources.find((one) => one.pictured);
    const address = `api/backdrop?${new URLSearchParams({ source: source?.name })}`;
    this.picture.hidden = !source?.pictured;
    if (source?.pictured && this.picture.getAttribute("src") !== address) this.picture.src = address;
  }

  toPage([x, y]) {
    return [(x - left) * this.scale, (y - top) * this.scale];
  }

  // Kept within the stage, and to about a tenth of one of its pixels.
  pointOf({ clientX, clientY }) {
    const box = this.element.getBoundingClientRect();
    const [x, y] = [left + (clientX - box.left) / this.scale, top + (clientY - box.top) / this.scale];
    return this.rounded([Math.min(Math.max(x, left), right), Math.min(Math.max(y, top), bottom)]);
  }

  rounded(point) {
    const digits = Math.min(Math.max(Math.ceil(Math.log10(this.scale * 3)), 0), 15);
    return point.map((value) => Number(value.toFixed(digits)));
  }

  pixelsApart(one, other) {
    return Math.hypot(one[0] - other[0], one[1] - other[1]) * this.scale;
  }

  wipe() {
    this.pen = this.canvas.getContext("2d");
    this.pen.reset();
    this.pen.scale(devicePixelRatio, devicePixelRatio);
  }

  line(points, colour, width, opacity = 1) {
    Object.assign(this.pen, { strokeStyle: colour, lineWidth: width, globalAlpha: opacity, lineJoin: "bevel" });
    this.pen.beginPath();
    for (const point of points) this.pen.lineTo(...this.toPage(point));
    this.pen.stroke();
  }

  dot(point, colour, radius) {
    Object.assign(this.pen, { fillStyle: colour, strokeStyle: "#fff", lineWidth: 2, globalAlpha: 1 });
    this.pen.beginPath();
    this.pen.arc(...this.toPage(point), radius, 0, 2 * Math.PI);
    this.pen.fill();
    this.pen.stroke();
  }

  caption(point, text) {
    const [x, y] = this.toPage(point);
    Object.assign(this.pen, { font: "600 12px system-ui", fillStyle: "#111827", strokeStyle: "#fff", lineWidth: 3, globalAlpha: 1 });
    this.pen.strokeText(text, x + 8, y - 6);
    this.pen.fillText(text, x + 8, y - 6);
  }

  // Outlined, and with a dot where it ends.
  boldLine(points, colour) {
    this.line(points, "#fff", 6);
    this.line(points, colour, 3.5);
    this.dot(points.at(-1), colour, 6);
  }

  // Coloured by activity, the commonest first.
  drawPaths(fading = 1) {
    const done = new Map(state.counts?.people.map(([source, person, activity]) => [`${person} ${source}`, activity]));
    const groups = Map.groupBy(state.paths, (path) => done.get(`${path.person_id} ${path.source}`));
    const width = state.paths.length > 400 ? 1 / devicePixelRatio : state.paths.length > 40 ? 1.4 : 2.5;
    this.wipe();
    for (const [activity, paths] of [...groups].sort((one, other) => other[1].length - one[1].length)) {
      const opacity = fading * Math.min(0.95, Math.max(0.2, 5 / Math.sqrt(paths.length)));
      for (const path of paths) this.line(path.points, activity ? colourOf(activity) : GREY, width, opacity);
    }
  }

  shapeOf(zone, classes = "", attributes = {}) {
    const [corners, tag] = [zone.points.map((point) => this.toPage(point)), zone.line ? "polyline" : "polygon"];
    const middle = (axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
    const highest = corners.reduce((one, other) => (other[1] < one[1] ? other : one));
    const [wanted, y] = zone.line ? [highest[0], Math.max(highest[1] - 12, 12)] : [middle(0), middle(1) + 4];
    const reach = 4.5 * zone.name.length;
    const x = Math.max(reach, Math.min(wanted, (right - left) * this.scale - reach));
    return svg(
      "g",
      { colour: ZONE_COLOURS[zone.kind] },
      svg(tag, { class: "halo", points: corners.join(" "), ...attributes }),
      svg(tag, { class: `zone ${classes}`, points: corners.join(" "), ...attributes }),
      zone.line && zone.side !== 0 && this.arrowOf(zone),
      svg("text", { x, y }, zone.name),
    );
  }

  arrowOf(zone) {
    const { x, y, dx, dy } = across(zone);
    const angle = Math.atan2(zone.side * dy, zone.side * dx);
    const [pageX, pageY] = this.toPage([x, y]);
    const transform = `translate(${pageX} ${pageY}) rotate(${(angle * 180) / Math.PI})`;
    return [
      svg("path", { class: "arrow", d: "M10 -3h12v-6l14 9l-14 9v-6h-12z", transform }),
      svg("text", { x: pageX + 64 * Math.cos(angle), y: pageY + 48 * Math.sin(angle) + 4 }, zone.kind === "line" ? "in" : "inside"),
    ];
  }

  drawZones(zones = state.zones) {
    fill(this.overlay, zones.map((zone) => this.shapeOf(zone)));
  }
}
