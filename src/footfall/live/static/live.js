// Draws /numbers, and asks again each second. Names are only ever set as text.
const EVERY_MS = 1000, PATIENCE_MS = 4000;
const status = document.querySelector("#status");
let latest = { numbers: [], cameras: {} };

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

function duration(seconds) {
  const minutes = Math.floor(seconds / 60);
  if (!minutes) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

function card({ value, unit, title }) {
  const text = value === null ? "–" : unit === "s" ? duration(value) : value.toLocaleString();
  return element("div", value === null ? "card missing" : "card", element("b", "", text), title);
}

function alertLine({ alert, value }) {
  const state = value === null ? "not known" : value ? "firing" : "clear";
  return element("p", value ? "firing" : "calm", `${alert}: ${state}`);
}

function siteNote(numbers) {
  const value = name => numbers.find(one => one.number === name).value;
  if (value("occupancy") === null) return "A door is not being watched, so these numbers are not known.";
  const missed = value("missed_today_seconds");
  return missed >= 60 && `A door was not watched for ${duration(missed)} today. Whoever came or went then is not counted.`;
}

function section(numbers, cameras) {
  const { camera, site } = numbers[0], { state, cause } = (camera && cameras[camera]) ?? {};
  const cameraNote = state && state !== "online" && `This camera is ${state}${cause ? `: ${cause}` : ""}.`;
  const note = latest.lost ? null : camera ? cameraNote : siteNote(numbers);
  const kind = camera ? `camera${site ? ` at ${site}` : ""}` : "site";
  return element(
    "section", camera ? "camera" : "site",
    element("h2", "", camera ?? site, " ", element("small", "", kind)),
    note ? element("p", "note", note) : "",
    element("div", "cards", ...numbers.filter(one => one.number !== "missed_today_seconds").map(card)),
  );
}

// What has not changed is left alone, so that a screen reader does not say it again.
function fill(selector, children) {
  const holder = document.querySelector(selector);
  if (holder.innerHTML !== element("div", "", ...children).innerHTML) holder.replaceChildren(...children);
}

function draw({ numbers, cameras }) {
  fill("#alerts", numbers.filter(one => one.alert).map(alertLine));
  const groups = Map.groupBy(numbers.filter(one => !one.alert), one => JSON.stringify([one.site, one.camera]));
  fill("main", [...groups.values()].map(own => section(own, cameras)));
}

async function refresh() {
  try {
    latest = await (await fetch("numbers", { signal: AbortSignal.timeout(PATIENCE_MS) })).json();
    status.textContent = `Updated at ${new Date().toLocaleTimeString()}`;
  } catch {
    latest = { ...latest, lost: true, numbers: latest.numbers.map(one => ({ ...one, value: null })) };
    status.textContent = "footfall watch is not answering. Trying again…";
  }
  status.className = latest.lost ? "lost" : "";
  draw(latest);
  setTimeout(refresh, EVERY_MS);
}

refresh();
