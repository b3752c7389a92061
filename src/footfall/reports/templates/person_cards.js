// Draws each camera's people a page at a time. Names only ever become text nodes.
const PAGE = 12, MAX_STEPS = 8, CLOSE_CALL = 0.8;

function add(parent, tag, attributes = {}, text = "") {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.textContent = text;
  return parent.appendChild(node);
}

// For each card, the numbers of its rows in a table of columns.
function rowsOf(table, cards) {
  const rows = cards.map(() => []);
  table.card.forEach((card, row) => rows[card].push(row));
  return rows;
}

const two = (number) => String(number).padStart(2, "0");
const lasting = (seconds) => (seconds < 90 ? `${+seconds.toFixed(seconds < 10 ? 1 : 0)} s` : `${Math.round(seconds / 60)} min`);

function elapsed(seconds) {
  const whole = Math.round(Math.abs(seconds)), minutes = Math.floor(whole / 60);
  return (seconds < -0.5 ? "−" : "") + (minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${two(minutes % 60)}`) + `:${two(whole % 60)}`;
}

function setUp(gallery) {
  const data = JSON.parse(gallery.querySelector("script").textContent);
  const form = gallery.querySelector("form"), list = gallery.querySelector(".people");
  const { segments, activities, actions } = data;
  const [steps, doings, bouts] = [segments, activities, actions].map((table) => rowsOf(table, data.person));
  const colours = new Map([...form.activity.options].map((option) => [option.value, option.dataset.colour]));
  let points = 0, chosen = [], page = 0;
  const firstPoint = segments.points.map((count) => (points += count) - count);

  function when(card, seconds, style = { timeStyle: "medium" }) {
    if (!data.origin) return elapsed(seconds);
    return new Date(1000 * (data.origin[card] + seconds)).toLocaleString("en-GB", { timeZone: "UTC", ...style });
  }

  function drawPath(figure, card) {
    const svg = figure.appendChild(gallery.querySelector("template").content.firstElementChild.cloneNode(true));
    const paths = steps[card].map((row) => data.path.slice(2 * firstPoint[row], 2 * (firstPoint[row] + segments.points[row])));
    steps[card].forEach((row, n) => add(svg, "polyline", { class: `line ${segments.regime[row]}`, points: paths[n].join(" ") }));
    paths.forEach(([cx, cy], n) => add(svg, "circle", { class: n ? "switch" : "begin", cx, cy, r: 14 }));
  }

  function drawCard(card) {
    const person = add(list, "article", { class: "person" }), source = data.sources[data.source[card]];
    add(person, "h4", {}, `Person ${data.person[card]}`);
    const day = !data.origin ? "" : `${when(card, activities.start[doings[card][0]], { weekday: "short", day: "numeric", month: "short" })}, `;
    if (day || data.sources.length > 1) add(person, "div", { class: "quiet", style: "overflow-wrap: anywhere" }, day + source);
    const figure = add(person, "figure");
    if (card in data.thumbnails) add(figure, "img", { alt: "", src: `data:image/jpeg;base64,${data.thumbnails[card]}` });
    drawPath(figure, card);
    const strip = add(person, "div", { class: "strip" }), length = (row) => segments.end[row] - segments.start[row];
    for (const row of steps[card]) add(strip, "i", { class: segments.regime[row], style: `flex: ${100 * length(row)}` });
    const told = steps[card].slice(0, MAX_STEPS).map((row) => `${segments.regime[row]} ${lasting(length(row))}`);
    add(person, "p", { class: "quiet" }, told.join(" → ") + (steps[card].length > MAX_STEPS ? ` and ${steps[card].length - MAX_STEPS} more` : ""));
    const given = new Set();
    for (const row of doings[card]) {
      const name = activities.activity[row], line = add(person, "p"), sure = activities.confidence[row];
      const time = name === "entering" || name === "exiting" ? `at ${when(card, activities.time[row])}`
        : `from ${when(card, activities.start[row])}, for ${lasting(activities.end[row] - activities.start[row])}`;
      if (name === "other" && !data.is_shop_front) {
        line.append(`In view ${time}.`);
        continue;
      }
      add(line, "b", { class: colours.get(name) }, name);
      const reason = data.reasons[activities.reason[row]];
      line.append(` ${time}. ${given.has(reason) ? "" : reason} `);
      given.add(reason);
      add(line, "span", { class: "quiet" }, `${sure < CLOSE_CALL ? "A close call: confidence" : "Confidence"} ${sure.toFixed(2)}.`);
    }
    const acted = bouts[card].map((row) => `${actions.action[row]} at ${when(card, actions.start[row])}`);
    if (acted.length) add(person, "p", {}, `Actions: ${acted.join(", ")}.`);
  }

  function show(turn) {
    page += turn;
    const shown = chosen.slice(page * PAGE, (page + 1) * PAGE), last = page * PAGE + shown.length;
    list.replaceChildren();
    shown.forEach(drawCard);
    gallery.querySelector("[role=status]").textContent = shown.length ? `${page * PAGE + 1} to ${last} of ${chosen.length.toLocaleString("en")}` : "Nobody matches.";
    [form.back.disabled, form.on.disabled] = [!page, last >= chosen.length];
  }

  function choose() {
    const activity = form.activity.value, person = +form.person.value;
    const wanted = doings.map((rows) => rows.filter((row) => !activity || activities.activity[row] === activity));
    chosen = [...data.person.keys()].filter((card) => wanted[card].length && (!person || data.person[card] === person));
    if (form.order.value === "confidence") {
      const least = wanted.map((rows) => Math.min(...rows.map((row) => activities.confidence[row])));
      chosen.sort((a, b) => least[a] - least[b]);
    }
    show(-page);
  }

  form.oninput = choose;
  form.onsubmit = (event) => event.preventDefault();
  form.back.onclick = () => show(-1);
  form.on.onclick = () => show(1);
  choose();
}

document.querySelectorAll(".gallery").forEach(setUp);
