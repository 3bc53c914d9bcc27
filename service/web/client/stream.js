// Following a game.

import { sleep } from "../lib/time.js";
import { backOff, get, getAll } from "./api.js";
import { readStream } from "./event-source.js";
import { ApiError } from "./problems.js";

const HIDDEN_POLL = 10_000;

export const hasEnded = (game) => game.status === "finished" || game.status === "cancelled";

/**
 * Call `onMessage({events, game})` for all that follows `game`, until it ends or the signal fires.
 * `onConnection(false)` reports a loss, and `onConnection(true)` the recovery.
 */
export async function follow(game, { onMessage, onConnection, signal }) {
  let failures = 0;
  const deliver = (message) => {
    if (message.game.seq <= game.seq) return;
    game = message.game;
    onMessage(message);
  };
  const connected = () => {
    if (failures) onConnection(true);
    failures = 0;
  };
  while (!signal.aborted && !hasEnded(game)) {
    const attempt = interruptible(signal);
    let pause = 250;
    try {
      if (document.hidden) {
        // A browser allows six connections to a host, so a tab out of sight must not hold one.
        deliver(await fetchNews(game));
        connected();
        pause = HIDDEN_POLL;
      } else {
        const onBlock = ({ message }) => message && deliver(message);
        await readStream(`/v1/games/${game.id}/stream`, game.event_id, {
          onOpen: connected,
          onBlock,
          signal: attempt.signal,
        });
      }
    } catch (error) {
      if (error instanceof ApiError && !error.passing && error.status < 500) {
        attempt.abort();
        throw error;
      }
      if (!attempt.signal.aborted || !navigator.onLine) {
        if (!failures) onConnection(false);
        pause = backOff(failures++, error);
      }
    }
    await sleep(pause, attempt.signal);
    attempt.abort();
  }
}

export async function fetchNews({ id, seq, event_id: after }) {
  const game = await get(`/v1/games/${id}`, { tries: 1 });
  return { game, events: game.seq > seq ? await getAll(`/v1/games/${id}/events`, { after }) : [] };
}

/** A controller that also fires when the tab's visibility or the network changes. */
function interruptible(outer) {
  const controller = new AbortController();
  const causes = [
    [outer, "abort"],
    [document, "visibilitychange"],
    [window, "online"],
    [window, "offline"],
  ];
  for (const [target, type] of causes) {
    target.addEventListener(type, () => controller.abort(), { signal: controller.signal });
  }
  return controller;
}
