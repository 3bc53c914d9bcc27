// Following a game. Streams are read with fetch, since EventSource cannot send a token.

import { sleep } from "../lib/time.js";
import { backOff, get, getAll, send } from "./api.js";
import { ApiError } from "./problems.js";

const SILENCE = 40_000; // Two heartbeats missed, and some slack.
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
      } else await read(game, attempt.signal, connected, deliver);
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

async function fetchNews({ id, seq, event_id: after }) {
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

async function read(game, outer, connected, deliver) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  outer.addEventListener("abort", hangUp);
  let watchdog = setTimeout(hangUp, SILENCE);
  try {
    const headers = { "Last-Event-ID": game.event_id };
    const response = await send("GET", `/v1/games/${game.id}/stream`, { headers, signal: connection.signal });
    connected();
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let unread = ""; ;) {
      const { value, done } = await reader.read();
      if (done) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE);
      const blocks = (unread + value).split(/\r?\n\r?\n/);
      unread = blocks.pop();
      for (const block of blocks) {
        const data = block.split(/\r?\n/).filter((line) => line.startsWith("data:"));
        if (data.length) deliver(JSON.parse(data.map((line) => line.slice(5)).join("\n")));
      }
    }
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
}
