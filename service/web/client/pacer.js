// Bots answer within milliseconds. The pacer shows what happened one event at a time, at a person's speed.
// The page has no rules of its own: the table after each event comes from the API's replay.

import { sleep, timeUntil } from "../lib/time.js";
import { get } from "./api.js";
import { recall } from "./storage.js";

export const PACES = { slow: 1.7, normal: 1, fast: 0.4, instant: 0 };
export const pace = () => (recall("pace") in PACES ? recall("pace") : "normal");
const MOST_BEHIND = 200;

export class Pacer {
  #frames = new Map();
  #running = false;
  #skipping = new AbortController();

  /** `show(events)` is called when `shown` has changed. `pause(event)` is how long that event stays. */
  constructor(game, { show, pause, signal }) {
    Object.assign(this, { shown: game, latest: game, show, pause, signal });
    signal.addEventListener("abort", () => this.skip());
  }

  get behind() {
    return this.latest.seq - this.shown.seq;
  }

  /** Take a stream's message or a write's reply. They may come in any order: the highest `seq` wins. */
  receive({ events = [], game }) {
    for (const event of events) {
      if (event.seq <= this.shown.seq || this.#frames.get(event.seq)?.game) continue;
      this.#frames.set(event.seq, { event, game: event.seq === game.seq ? game : null });
    }
    if (game.seq <= this.latest.seq) return;
    this.latest = game;
    if (this.#running) this.show([]);
    else this.#run();
  }

  /** Show this state at once, even if it is no newer: it is seen with other eyes. */
  reset(game) {
    this.#frames.clear();
    this.shown = this.latest = game;
    this.show([]);
  }

  skip() {
    this.#skipping.abort();
  }

  async #run() {
    this.#running = true;
    try {
      while (this.behind && !this.signal.aborted) {
        const frame = this.#hurried() ? null : await this.#nextFrame();
        if (frame) await this.#step(frame);
        else this.#jump();
      }
    } finally {
      this.#running = false;
    }
  }

  #hurried() {
    const unwanted = this.#skipping.signal.aborted || document.hidden || !PACES[pace()];
    return unwanted || this.behind > MOST_BEHIND || this.latest.status === "waiting";
  }

  async #nextFrame() {
    const { id, event_id: after, seq } = this.shown;
    if (!this.#frames.get(seq + 1)?.game) {
      const path = `/v1/games/${id}/replay?after=${after}&limit=${MOST_BEHIND}`;
      const page = await get(path, { tries: 1, patience: 3000 }).catch(() => null);
      for (const frame of page?.items ?? []) this.#frames.set(frame.event.seq, frame);
    }
    const frame = this.#frames.get(seq + 1);
    return frame?.game ? frame : null;
  }

  async #step({ event, game }) {
    this.#frames.delete(event.seq);
    this.shown = game.seq === this.latest.seq ? this.latest : game;
    this.show([event]);
    let pause = this.pause(event) * PACES[pace()];
    const { turn, you } = this.latest;
    // Watching must not cost a player the move.
    if (turn && turn.seat === you) pause = Math.min(pause, timeUntil(turn.deadline) / 4 / (this.behind + 1));
    await sleep(pause, this.#skipping.signal);
  }

  #jump() {
    const passed = [...this.#frames.values()].map((frame) => frame.event).filter(({ seq }) => seq <= this.latest.seq);
    for (const { seq } of passed) this.#frames.delete(seq);
    this.#skipping = new AbortController();
    this.shown = this.latest;
    this.show(passed.sort((a, b) => a.seq - b.seq));
  }
}
