import "./counts.js";
import "./save.js";
import "./zones.js";
import "./review.js";
import "./audit.js";
import "./teach.js";
import { byId, fill, options } from "./dom.js";
import { announce, opening, showSource } from "./state.js";

function showView() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  for (const link of links) {
    byId(`${link.hash.slice(1)}-view`).hidden = link !== current;
    link.ariaCurrent = link === current ? "page" : null;
  }
  document.body.dataset.view = current.hash.slice(1);
  announce("view");
}

const names = opening.sources.map((source) => source.name);
const title = opening.cameras.length > 1 ? opening.camera : names.length > 1 ? `${names.length} sources` : names[0];
document.title = `${title} – footfall studio`;
byId("title").textContent = opening.period ? `${title}, ${opening.period}` : title;

const chooser = byId("source");
fill(chooser, options([["", "All sources"], ...names.map((name, place) => [name, `#${place + 1} ${name}`])]));
chooser.hidden = names.length < 2;
chooser.addEventListener("change", () => {
  chooser.blur();
  showSource(chooser.value || null);
});

// Each camera is a page of its own, so the browser asks before unsaved zones are left.
const cameras = Object.assign(fill(byId("camera"), options(opening.cameras.map((name) => [name]))), { value: opening.camera });
cameras.hidden = opening.cameras.length < 2;
cameras.addEventListener("change", () => {
  location.search = new URLSearchParams({ camera: cameras.value });
  cameras.value = opening.camera;
});

addEventListener("hashchange", showView);
showView();
showSource(null);
