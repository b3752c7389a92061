// The Review view: watch each row, and confirm, relabel or remove it.
import { recount } from "./counts.js";
import { button, byId, cells, cross, fill, html, offerIn, onKeys } from "./dom.js";
import { errorRate } from "./error-rate.js";
import { dotted } from "./colours.js";
import { clearMessage, tell } from "./messages.js";
import { PeopleTools } from "./people-tools.js";
import { Player, prepare } from "./player.js";
import { ask, askForFile } from "./server.js";
import { on, opening, state, view, whoIs } from "./state.js";
import { clock, number, percent, several } from "./format.js";

const element = byId("review-view");
const player = new Player(byId("review-player"));
const tools = new PeopleTools(player, change);
let [listing, current, labels] = [null, null, []];
const history = []; // of this page's changes: what takes each back, and the row that it was made on
let picked = false; // whether the user has gone to the current row since the last change
let listed = ""; // the view that the list was last begun with

// One thing at a time and in order, so that quick keys each land on the row that they were meant for.
let queue = Promise.resolve();
function inTurn(work) {
  const done = queue.then(work);
  queue = done.catch(() => {});
  return done.then(() => {});
}

const personOf = (row) => [row.source, row.person_id];
const timeOf = (row) => row.clock_time?.slice(0, 19).replace("T", " ") ?? clock(row.time);
const said = ({ verdict, label, staff }) => (verdict === "relabelled" ? `→ ${label}` : (verdict ?? (staff ? "staff" : "")));
const rowWith = (id) => listing.rows.find((row) => row.id === id);

async function load(first = listing?.first) {
  listing = await ask("rows", view({ order: byId("order").value, activity: byId("only").value || null, first }));
  const { rows, total, page, elsewhere, unmatched } = listing;
  const rowFor = (row) =>
    html(
      "tr",
      { "data-id": row.id, onclick: () => inTurn(() => choose(row.id, true)) },
      cells("td", [timeOf(row), whoIs(row), dotted(row.activity), percent(row.confidence)]),
      html("td", { class: row.verdict ?? "" }, said(row)),
    );
  fill(byId("rows"), rows.map(rowFor));
  fill(byId("error-rate"), errorRate(listing));
  byId("page").textContent = total ? `${number(listing.first + 1)}–${number(listing.first + rows.length)} of ${number(total)}` : "No rows";
  [byId("earlier").disabled, byId("later").disabled] = [!listing.first, listing.first + page >= total];
  fill(byId("elsewhere"), elsewhere.map(offer));
  fill(byId("unmatched"), unmatched.length > 0 && strays(unmatched));
  const names = new Set([...listing.labels.activities, ...listing.labels.actions]);
  offerIn(byId("only"), [["", "All activities"], ...[...names].map((name) => [name])]);
  tools.show(listing);
}

function showLabels() {
  labels = listing.labels[current?.table ?? "activities"];
  const keyed = (name, place) => button([place < 9 && html("kbd", {}, place + 1), " ", name], () => judge(() => name));
  fill(byId("labels"), labels.map(keyed));
}

function offer([folder, count]) {
  const bring = button("Copy them here", () => change("bring", () => ({})));
  return html("p", { class: "note" }, `This footage has ${several(count, "correction")} in ${folder}. `, bring);
}

function strays(corrections) {
  const item = (one) => {
    const text = `${one.who.source} at ${clock(one.start)}: ${one.activity ?? one.label ?? ""} ${said(one)}`;
    return html("li", {}, text, cross("Forget this correction", () => change("undo", () => ({ id: one.id }))));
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
  showLabels();
}

function choose(id, byUser = false) {
  const place = listing.rows.findIndex((row) => row.id === id);
  const [row, next] = [listing.rows[place], listing.rows[place + 1]];
  [current, picked] = [row ?? null, byUser];
  mark();
  tools.follow(null);
  if (!row) {
    byId("claim").textContent = "There is nothing to check.";
    return player.stop();
  }
  const where = [row.zone && ` (${row.zone})`, row.staff && ", staff", opening.sources.length > 1 && ` in ${row.source}`];
  fill(byId("claim"), `Person ${row.person_id}: `, html("b", {}, dotted(row.activity)), where, ` at ${timeOf(row)}. Is that right?`);
  tools.follow(personOf(row));
  player.play(personOf(row), row.span).then(async (moment) => {
    if (!moment) return;
    tools.suggest(moment.neighbours);
    await player.ready;
    if (next) await prepare(personOf(next), next.span, () => current?.id === row.id);
  });
}

async function turnTo(first, pick = (rows) => rows[0], byUser = false) {
  await load(first);
  choose(pick(listing.rows)?.id, byUser);
}

async function step(by, byUser) {
  const place = listing.rows.findIndex((row) => row.id === current?.id) + by;
  const wanted = listing.first + place;
  if (listing.rows[place]) choose(listing.rows[place].id, byUser);
  else if (wanted >= 0 && wanted < listing.total) await turnTo(wanted, (rows) => rows[wanted - listing.first], byUser);
}

// Show the list as it is now. The current row stays or, if a change has taken it away, one near it takes its place.
async function refresh(first = listing.first) {
  const [was, place] = [current, listing.rows.findIndex((row) => row.id === current?.id)];
  await load(first);
  const same = rowWith(was?.id);
  if (same && same.person_id === was.person_id) current = same;
  else if (tools.watching) current = null;
  else {
    const theirs = listing.rows.find((row) => row.source === was?.source && row.person_id === was.person_id);
    choose((same ?? theirs ?? listing.rows[Math.min(place, listing.rows.length - 1)] ?? listing.rows[0])?.id);
  }
  mark();
}

async function send(name, body, first) {
  const reversal = await ask(name, view(body));
  if (reversal) history.push({ reversal, row: current?.id, first: listing.first });
  picked = false;
  clearMessage();
  recount({ afresh: true });
  await refresh(first);
}

// `bodyFor` is asked when the turn comes, and may give nothing.
function change(name, bodyFor) {
  return inTurn(async () => {
    const body = bodyFor();
    if (body) await send(name, body);
  });
}

// On a checked row that the user has gone to, it clears that row. Otherwise it takes back the last change.
const uncheck = () =>
  inTurn(async () => {
    if (current?.correction && (picked || !history.length)) return send("undo", { id: current.correction });
    if (!history.length) return tell("There is nothing to undo. To clear an earlier verdict, go to its row first.");
    const { reversal, row, first } = history.at(-1);
    await send("undo", reversal, first);
    history.pop();
    if (rowWith(row) && !tools.watching) choose(row);
  });

const judge = (labelFor) =>
  inTurn(async () => {
    if (!current || tools.watching) return;
    const { id } = current;
    await send("correct", { id, label: labelFor(current) });
    if (current?.id === id) await step(1, false);
  });
const [confirm, remove, staff] = [(row) => row.activity, () => null, () => "staff"].map((labelFor) => () => judge(labelFor));

async function download() {
  const href = URL.createObjectURL(await askForFile("corrected", view()));
  html("a", { href, download: "corrected-activities.csv" }).click();
}

function begin() {
  listed = "";
  if (element.hidden || !state.counts) return player.stop();
  listed = JSON.stringify(view());
  inTurn(() => turnTo(null, (rows) => rows.find((row) => !row.verdict) ?? rows[0]));
}

const KEYS = new Map(Object.entries({
  c: confirm,
  x: remove,
  delete: remove,
  u: uncheck,
  a: () => tools.add(),
  arrowdown: () => inTurn(() => step(1, true)),
  arrowup: () => inTurn(() => step(-1, true)),
  " ": () => player.toggle(),
}));

onKeys(element, ({ key, ctrlKey, metaKey, altKey, shiftKey, repeat }) => {
  const label = /^[1-9]$/.test(key) && labels[key - 1];
  const plain = label ? () => judge(() => label) : KEYS.get(key.toLowerCase());
  const act = ctrlKey || metaKey ? key.toLowerCase() === "z" && !shiftKey && uncheck : plain;
  if (!act || altKey) return false;
  if (!repeat || key.startsWith("Arrow")) act(); // a key that is held must not judge rows that nobody saw
  return true;
});

const turnPage = (by) => () => inTurn(() => turnTo(Math.max(listing.first + by * listing.page, 0)));
for (const [id, act] of Object.entries({ confirm, remove, staff, uncheck, download, earlier: turnPage(-1), later: turnPage(1) })) {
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
on("counts", () => (state.counts && listed === JSON.stringify(view())) || begin());
for (const elsewhere of ["models", "focus"]) on(elsewhere, () => listed && inTurn(() => listing && refresh()));
