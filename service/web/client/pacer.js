// Bots answer within milliseconds. The pacer shows what happened one event at a time, at a person's speed.
// The page has no rules of its own: the table after each event comes from the API's replay.

import { sleep, timeUntil } from "../lib/time.js";
import { get } from "./api.js";
import { forget, recall, remember } from "./storage.js";

export const PACES = { slow: 1.7, normal: 1, fast: 0.4, instant: 0 };
export const pace = () => (recall("pace") in PACES ? recall("pace") : "normal");
const MOST_BEHIND = 200;

/** The game as the visitor last saw it, if they left or reloaded while events were still being shown. */
export async function resumePoint(game) {
  const { id, seq } = recall("watching") ?? {};
  if (id !== game.id) return game;
  forget("watching");
  if (seq >= game.seq || game.seq - seq > MOST_BEHIND) return game;
  const then = await get(`/v1/events/${id}.${seq}/replay`, { tries: 1 }).catch(() => null);
  return then?.game ?? game;
}

/** The viewer has given up their seat, and only bots play on: there is nothing to wait for but the result. */
const isPlayedOut = ({ seats, you }) => you !== null && seats.every((seat) => seat.bot || seat.resigned);

export class Pacer {
  #events = new Map();
  #states = new Map();
  #running = false;
  #skipping = new AbortController();

  /** `show()` is called when there is something new to draw. `pause(event)` is how long an event stays. */
  constructor(game, { show, pause, signal }) {
    Object.assign(this, { shown: game, latest: game, show, pause, signal });
    const leave = () => this.behind && remember("watching", { id: game.id, seq: this.shown.seq });
    addEventListener("pagehide", leave, { signal });
    signal.addEventListener("abort", () => (leave(), this.skip()));
  }

  get behind() {
    return this.latest.seq - this.shown.seq;
  }

  /** The events up to that state, oldest first. */
  log({ seq } = this.shown) {
    return Array.from({ length: seq }, (_, place) => this.#events.get(place + 1)).filter(Boolean);
  }

  /** Take a stream's message or a write's reply. They may come in any order: the highest `seq` wins. */
  receive({ events = [], game }) {
    for (const event of events) this.#events.set(event.seq, event);
    if (game.seq > this.shown.seq) this.#states.set(game.seq, game);
    if (game.seq > this.latest.seq) this.latest = game;
    if (this.behind && !this.#running) this.#run();
    else this.show();
    if (isPlayedOut(this.latest)) this.skip();
  }

  skip() {
    if (this.behind) this.#skipping.abort();
  }

  async #run() {
    this.#running = true;
    try {
      while (this.behind && !this.signal.aborted) {
        const next = this.shown.seq + 1;
        if (!this.#hurried() && (await this.#load(next))) await this.#step(next);
        else this.#jump();
      }
    } finally {
      this.#running = false;
      this.#skipping = new AbortController();
    }
  }

  #hurried() {
    const unwanted =
      this.#skipping.signal.aborted || document.hidden || !PACES[pace()] || isPlayedOut(this.latest);
    return unwanted || this.behind > MOST_BEHIND || this.latest.status === "waiting";
  }

  async #load(seq) {
    const loaded = () => this.#states.has(seq) && this.#events.has(seq);
    if (!loaded()) {
      const path = `/v1/games/${this.shown.id}/replay?after=${this.shown.event_id}&limit=${MOST_BEHIND}`;
      const page = await get(path, { tries: 1, patience: 3000 }).catch(() => null);
      for (const { event, game } of page?.items ?? []) {
        this.#events.set(event.seq, event);
        this.#states.set(game.seq, game);
      }
    }
    return loaded();
  }

  async #step(seq) {
    this.shown = seq === this.latest.seq ? this.latest : this.#states.get(seq);
    this.#states.delete(seq);
    this.show();
    let pause = this.pause(this.#events.get(seq)) * PACES[pace()];
    const { turn, you } = this.latest;
    // Watching must not cost a player the move.
    if (turn && turn.seat === you)
      pause = this.behind ? Math.min(pause, timeUntil(turn.deadline) / 4 / this.behind) : 0;
    await sleep(pause, this.#skipping.signal);
  }

  #jump() {
    this.#states.clear();
    this.shown = this.latest;
    this.show();
  }
}
