// A trained model: its cross-validated score, and what it finds.
import { cells, html } from "./dom.js";
import { dotted } from "./colours.js";
import { whoIs } from "./state.js";
import { clock, number, percent, range } from "./format.js";

const table = (headings, rows) =>
  html("table", {}, html("thead", {}, html("tr", {}, cells("th", headings))), html("tbody", {}, rows));

function scoreOf({ accuracy, interval, method, notes }, old) {
  const sentence = ` (95% interval ${range(interval)}) on examples that were held out, by ${method}.`;
  return [
    old && html("p", { class: "note" }, "This model and its score are old: the examples have changed since. Train again."),
    html("div", { class: old ? "box score old" : "box score" }, html("p", {}, html("strong", {}, `Accuracy ${percent(accuracy)}`), sentence)),
    notes.map((note) => html("p", { class: "note" }, note)),
  ];
}

function classesOf({ counts, score }) {
  const rowFor = ([name, count], place) => {
    const [own, named] = [score?.classes[place], score?.confusion[place] ?? []];
    const mistakes = named.flatMap((times, other) => (times && other !== place ? `${times} as ${counts[other][0]}` : []));
    return html("tr", {}, cells("td", [dotted(name), own?.examples, percent(own?.recall ?? null), mistakes.join(", ") || "–", count === null ? "–" : number(count)]));
  };
  return table(["Name", "Examples", "Right", "Mistaken", "Found"], counts.map(rowFor));
}

export function modelPanel(model, choose) {
  const rowFor = (row) =>
    html(
      "tr",
      { onclick: () => choose([row.source, row.person_id], model.kind === "actions" ? [row.start, row.end] : null) },
      cells("td", [clock(row.start), whoIs(row), dotted(row.activity), percent(row.confidence)]),
    );
  return html(
    "section",
    {},
    html("h2", {}, model.kind === "tracks" ? "From whole tracks" : "From time spans"),
    model.advice && html("p", { class: "note" }, model.advice),
    model.score && scoreOf(model.score, model.old),
    classesOf(model),
    html("p", { class: "quiet" }, "What it finds, least confident first. Name the wrong ones, and train again."),
    html("div", { class: "scroll found" }, table(["Time", "Person", "Name", "Confidence"], model.found.map(rowFor))),
    html("p", { class: "quiet" }, `For other days: footfall analyze … --model ${model.folder}`),
  );
}
