// What the checked rows say of the result, and what they do not.
import { html } from "./dom.js";
import { number, percent, range, several } from "./format.js";

const quiet = (text) => html("p", { class: "quiet" }, text);

const measured = (title, { rows, wrong, rate, interval }, of) =>
  html("p", {}, html("strong", {}, `${title} ${percent(rate)}`), ` (95% interval ${range(interval)}): ${number(wrong)} wrong of ${several(rows, of)}.`);

export function errorRate({ checked, sample, corrected, found }) {
  if (!checked) return html("p", {}, "Watch a row, and say whether it is right. The error rate will show here.");
  const partial = checked.rows < found;
  const counts = corrected.counts.filter(([, count]) => count).map(([name, count]) => `${number(count)} ${name}`);
  return [
    measured("Error rate", checked, "checked row"),
    partial && sample && measured("For the whole list", sample, "random row"),
    partial && !sample &&
      quiet("Doubtful rows are wrong more often than the rest. For the rate of the whole list, check five or more in random order."),
    quiet(`As corrected: ${[...counts, `capture rate ${percent(corrected.capture_rate)}`].join(", ")}. The error rate leaves out people who were missed.`),
  ];
}
