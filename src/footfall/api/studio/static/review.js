// The Review view: watch each row, and confirm, relabel or remove it.
import { button, byId, cells, cross, fill, html, onKeys } from "./dom.js";
import { errorRate } from "./error-rate.js";
import { dotted } from "./colours.js";
import { clearMessage } from "./messages.js";
import { Player, prepare } from "./player.js";
import { ask, askForFile } from "./server.js";
import { on, opening, state, view, whoIs } from "./state.js";
import { clock, number, percent, several } from "./format.js";

const element = byId("review-view");
const player = new Player(byId("review-player"));
let [listing, current, labels] = [null, null, []];

// One thing at a time and in order, so that quick keys each land on the row that they were meant for.
let queue = Promise.resolve();
function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done.then(() => {});
}

const personOf = (row) => [row.source, row.person_id];
const timeOf = (row) => row.clock_time?.slice(0, 19).replace("T", " ") ?? clock(row.time);
const said = ({ verdict, label }) => (verdict === "relabelled" ? `→ ${label}` : (verdict ?? ""));

async function load(first = listing?.first) {
  listing = await ask("rows", view({ order: byId("order").value, activity: byId("only").value || null, first }));
  const { rows, total, page, elsewhere, unmatched } = listing;
  const rowFor = (row) =>
    html(
      "tr",
      { "data-id": row.id, onclick: () => inTurn(() => choose(row.id)) },
      cells("td", [timeOf(row), whoIs(row), dotted(row.activity), percent(row.confidence)]),
      html("td", { class: row.verdict ?? "" }, said(row)),
    );
  fill(byId("rows"), rows.map(rowFor));
  fill(byId("error-rate"), errorRate(listing));
  byId("page").textContent = total ? `${number(listing.first + 1)}–${number(listing.first + rows.length)} of ${number(total)}` : "No rows";
  [byId("earlier").disabled, byId("later").disabled] = [!listing.first, listing.first + page >= total];
  fill(byId("elsewhere"), elsewhere.map(offer));
  fill(byId("unmatched"), unmatched.length > 0 && strays(unmatched));
  showLabels();
}

function showLabels() {
  labels = (listing.corrected ?? state.counts.totals).counts.map(([name]) => name);
  const keyed = (name, place) => button([place < 9 && html("kbd", {}, place + 1), " ", name], () => judge(() => name));
  fill(byId("labels"), labels.map(keyed));
}

function offer([folder, count]) {
  const bring = button("Copy them here", () => change("bring", {}));
  return html("p", { class: "note" }, `This footage has ${several(count, "correction")} in ${folder}. `, bring);
}

function strays(corrections) {
  const item = (one) => {
    const text = `${one.who.source} at ${clock(one.who.time)}: ${one.activity} ${said(one)}`;
    return html("li", {}, text, cross("Forget this correction", () => change("undo", { id: one.id })));
  };
  const summary = `No row of these results fits ${several(corrections.length, "earlier correction")}`;
  const why = "They are kept, left out of the error rate, and apply again if their rows come back.";
  return html("details", { class: "note" }, html("summary", {}, summary), html("p", {}, why), html("ul", {}, corrections.map(item)));
}

function mark() {
  for (const row of byId("rows").children) {
    row.setAttribute("aria-selected", row.dataset.id === current?.id);
    if (row.dataset.id === current?.id) row.scrollIntoView({ block: "nearest" });
  }
}

function choose(id) {
  const place = listing.rows.findIndex((row) => row.id === id);
  const [row, next] = [listing.rows[place], listing.rows[place + 1]];
  current = row ?? null;
  mark();
  if (!row) {
    byId("claim").textContent = "There is nothing to check.";
    return player.stop();
  }
  const where = [row.zone && ` (${row.zone})`, row.staff && ", staff", opening.sources.length > 1 && ` in ${row.source}`];
  fill(byId("claim"), `Person ${row.person_id}: `, html("b", {}, dotted(row.activity)), where, ` at ${timeOf(row)}. Is that right?`);
  player.play(personOf(row), row.span).then(async (moment) => {
    if (!moment) return;
    await player.ready;
    if (next) await prepare(personOf(next), next.span, () => current === row);
  });
}

async function turnTo(first, pick = (rows) => rows[0]) {
  await load(first);
  choose(pick(listing.rows)?.id);
}

async function step(by) {
  const place = listing.rows.findIndex((row) => row.id === current?.id) + by;
  const wanted = listing.first + place;
  if (listing.rows[place]) choose(listing.rows[place].id);
  else if (wanted >= 0 && wanted < listing.total) await turnTo(wanted, (rows) => rows[wanted - listing.first]);
}

async function send(name, more) {
  await ask(name, view(more));
  clearMessage();
  await load();
  mark();
}

const change = (name, more) => inTurn(() => send(name, more));
const uncheck = () => inTurn(() => current && send("undo", { id: current.id }));

const judge = (labelFor) =>
  inTurn(async () => {
    if (!current) return;
    await send("correct", { id: current.id, label: labelFor(current) });
    await step(1);
  });
const [confirm, remove] = [() => judge((row) => row.activity), () => judge(() => null)];

async function download() {
  const href = URL.createObjectURL(await askForFile("corrected", view()));
  html("a", { href, download: "corrected-activities.csv" }).click();
}

function begin() {
  if (element.hidden || !state.counts) return player.stop();
  const [names, chosen] = [state.counts.totals.counts.map(([name]) => name), byId("only").value];
  const options = names.map((name) => html("option", { value: name }, name));
  fill(byId("only"), html("option", { value: "" }, "All activities"), options).value = names.includes(chosen) ? chosen : "";
  inTurn(() => turnTo(null, (rows) => rows.find((row) => !row.verdict) ?? rows[0]));
}

const KEYS = new Map(Object.entries({
  c: confirm,
  x: remove,
  delete: remove,
  u: uncheck,
  arrowdown: () => inTurn(() => step(1)),
  arrowup: () => inTurn(() => step(-1)),
  " ": () => player.toggle(),
}));

onKeys(element, ({ key, ctrlKey, metaKey, altKey, repeat }) => {
  const label = /^[1-9]$/.test(key) && labels[key - 1];
  const act = label ? () => judge(() => label) : KEYS.get(key.toLowerCase());
  if (!act || ctrlKey || metaKey || altKey) return false;
  if (!repeat || key.startsWith("Arrow")) act(); // a key that is held must not judge rows that nobody saw
  return true;
});

const turnPage = (by) => () => inTurn(() => turnTo(Math.max(listing.first + by * listing.page, 0)));
for (const [id, act] of Object.entries({ confirm, remove, uncheck, download, earlier: turnPage(-1), later: turnPage(1) })) {
  byId(id).addEventListener("click", act);
}
for (const select of [byId("order"), byId("only")]) {
  select.addEventListener("change", () => {
    select.blur();
    begin();
  });
}
byId("relabel").addEventListener("submit", (event) => {
  event.preventDefault();
  const [input, label] = [byId("new-label"), byId("new-label").value.trim()];
  if (label) judge(() => label).then(() => Object.assign(input, { value: "" }).blur());
});
on("view", begin);
on("counts", begin);
