// An oven that is being entered: its entries, the one picked for correction, and the steps to undo.

export class OvenDraft {
  #undone = [];
  #earlier = [];
  /** The picked entry's index, or null. */
  picked = null;
  /** Where `add` puts a card: "append", or "insert" before the picked entry, or "replace" that entry. */
  mode = "append";

  /** `entries` is replaced by each change, and never changed in place. */
  constructor(entries) {
    this.entries = entries;
  }

  get canUndo() {
    return this.#earlier.length > 0;
  }

  get canRedo() {
    return this.#undone.length > 0;
  }

  pick(index) {
    [this.picked, this.mode] = [index, "append"];
  }

  set(entries) {
    this.#earlier.push(this.entries);
    [this.entries, this.#undone] = [entries, []];
    this.pick(null);
  }

  undo() {
    this.#undone.push(this.entries);
    this.entries = this.#earlier.pop();
    this.pick(null);
  }

  redo() {
    this.#earlier.push(this.entries);
    this.entries = this.#undone.pop();
    this.pick(null);
  }

  /** An ingredient joins a batch of its kind just before it. In place of a batch, it takes over the count. */
  add(card) {
    const { mode, entries } = this;
    const at = mode === "append" ? entries.length : this.picked;
    const joins = card.ingredient && entries[at - 1]?.ingredient === card.ingredient;
    if (mode === "replace")
      this.#splice(at, 1, card.order ? card : { ...card, count: entries[at].count ?? 1 });
    else if (joins) this.amend(at - 1, { count: entries[at - 1].count + 1 });
    else this.#splice(at, 0, card);
    if (mode === "insert") [this.picked, this.mode] = [joins ? at : at + 1, mode];
  }

  amend(index, fields) {
    this.#splice(index, 1, { ...this.entries[index], ...fields });
  }

  removeOne(index) {
    const { count } = this.entries[index];
    if (count > 1) this.amend(index, { count: count - 1 });
    else this.#splice(index, 1);
  }

  /** The picked entry changes places with its neighbour: `step` is -1 or 1. */
  move(step) {
    const to = this.picked + step;
    const first = Math.min(this.picked, to);
    this.#splice(first, 2, this.entries[first + 1], this.entries[first]);
    this.pick(to);
  }

  #splice(at, count, ...entries) {
    this.set([...this.entries.slice(0, at), ...entries, ...this.entries.slice(at + count)]);
  }
}
