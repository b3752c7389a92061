// In the Review view: add people who were missed, merge two, or split one.
import { byId, cross, fill, html, offerIn, options } from "./dom.js";
import { UserError } from "./messages.js";
import { opening, sourceNamed, state, whoIs } from "./state.js";
import { clock, seconds } from "./format.js";

const WATCH_S = 30;
const NOBODY = 0;

export class PeopleTools {
  watching = false; // a stretch of time, and not a row
  #person = null;

  // `change` sends a request in its turn, with the body that a function gives then.
  constructor(player, change) {
    Object.assign(this, { player, change });
    fill(byId("seek-source"), options(opening.sources.map(({ name }) => [name]))).hidden = opening.sources.length < 2;
    const submitted = (act) => (event) => {
      event.preventDefault();
      document.activeElement.blur();
      act();
    };
    byId("regroup").addEventListener("submit", submitted(() => this.#merge()));
    byId("seek").addEventListener("submit", submitted(() => this.#watch()));
    byId("whole-stay").addEventListener("click", () => this.#person && player.play(this.#person, null));
    byId("split").addEventListener("click", () => this.#split());
    byId("add").addEventListener("click", () => this.add());
    byId("missed").addEventListener("change", ({ target }) => target.matches("select") && target.blur());
  }

  show({ labels, edits }) {
    const doors = state.zones.filter((zone) => zone.kind === "entrance");
    offerIn(byId("missed-label"), labels.activities.map((name) => [name]));
    offerIn(byId("missed-door"), doors.map(({ name }) => [name]));
    byId("missed-door").hidden = doors.length < 2;
    fill(byId("edits"), edits.map((edit) => this.#itemOf(edit)));
  }

  // The person of the row that is being played, or null.
  follow(person, watching = false) {
    const tracked = person && person[1] <= sourceNamed(person[0]).people;
    [this.#person, this.watching] = [tracked ? person : null, watching];
    for (const control of byId("regroup").elements) control.disabled = !tracked;
    for (const control of [byId("confirm"), byId("remove")]) control.disabled = watching;
    fill(byId("missed-by"), options([["", "by someone with no track"], ...(tracked ? [[person[1], `by person ${person[1]}`]] : [])]));
    if (person) byId("seek-source").value = person[0];
  }

  suggest(neighbours) {
    fill(byId("neighbours"), options(neighbours.map(([id, from, to]) => [id, `in view ${clock(from)}–${clock(to)}`])));
  }

  add() {
    const { source, time } = this.player;
    if (!byId("missed").open || !source) return (byId("missed").open = true);
    const chosen = { label: byId("missed-label").value, door: byId("missed-door").value || null };
    const body = { source, time, ...chosen, person_id: Number(byId("missed-by").value) || null };
    this.change("add", () => body);
  }

  #merge() {
    const other = byId("other").valueAsNumber;
    this.change("merge", () => this.#person && { person: this.#person, other }).then(() => (byId("other").value = ""));
  }

  #split() {
    const body = this.#person && this.player.source && { person: this.#person, time: this.player.time };
    this.change("split", () => body);
  }

  async #watch() {
    const { name, start, end } = sourceNamed(byId("seek-source").value);
    const from = Math.max(seconds(byId("seek-time").value), start);
    if (!(from < end)) throw new UserError(`Give a time from ${clock(start)} to ${clock(end)}.`);
    this.follow(null, true);
    byId("claim").textContent = `${name} from ${clock(from)}. Is anyone missed? Click a row to go back to the list.`;
    byId("seek-time").value = clock(from + WATCH_S < end ? from + WATCH_S : from);
    await this.player.play([name, NOBODY], [from, from + WATCH_S]);
  }

  #itemOf(edit) {
    const { id, verdict, label, time } = edit;
    const what = {
      added: `added as ${label} at ${clock(time)}`,
      merged: "merged from two",
      split: `split at ${clock(time)}`,
      staff: "marked as staff",
    };
    return html("li", {}, `Person ${whoIs(edit)}: ${what[verdict]} `, cross("Undo this", () => this.change("undo", () => ({ id }))));
  }
}
