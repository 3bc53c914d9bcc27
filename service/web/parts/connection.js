// Keeping a screen up to date, and saying so when that fails.

import { onNews } from "../client/news.js";
import { fetchNews, follow, hasEnded } from "../client/stream.js";
import { coalesced, h, paint } from "../lib/dom.js";
import { toast } from "../lib/messages.js";
import { sleep, timeOfDay } from "../lib/time.js";

const NEWS_GATHERING = 100; // Messages come in bursts.

function noticeFor(signal) {
  const place = document.getElementById("connection");
  signal.addEventListener("abort", () => paint(place));
  return (text) => signal.aborted || paint(place, text && h("p.banner", { role: "alert" }, text));
}

/** Call `onMessage({events, game})` for all that follows `game`. */
export function followGame(game, onMessage, signal) {
  const notice = noticeFor(signal);
  const onConnection = (up) => {
    if (up) toast("Reconnected. Nothing was lost.");
    notice(!up && "The connection is lost. Reconnecting…");
  };
  let latest = game;
  const deliver = (message) => {
    if (message.game.seq <= latest.seq || signal.aborted) return;
    latest = message.game;
    onMessage(message);
  };
  // A game's stream stops at its end, but disputes go on.
  const catchUp = coalesced(async () => deliver(await fetchNews(latest)));
  onNews((news) => news.game_id === game.id && hasEnded(latest) && catchUp().catch(() => {}), signal);
  follow(game, { signal, onMessage: deliver, onConnection }).catch((error) =>
    notice(`This game no longer updates. ${error.message}`),
  );
}

/**
 * While the tab is in view, call `refresh({tries: 1})`, which hands that on to its requests. The player's own news
 * brings that about at once. Other people's games have no stream here, so it also comes every so many milliseconds.
 */
export async function keepFresh(refresh, milliseconds, signal) {
  const notice = noticeFor(signal);
  let freshAt = Date.now();
  const attempt = async () => {
    try {
      await refresh({ tries: 1 });
      freshAt = Date.now();
      notice(null);
    } catch (error) {
      notice(
        `${error.status ? error.message : "The connection is lost."} This page is as it was at ${timeOfDay(freshAt)}.`,
      );
    }
  };
  const catchUp = coalesced(async () => {
    await sleep(NEWS_GATHERING, signal);
    if (!signal.aborted && !document.hidden) await attempt();
  });
  onNews(catchUp, signal);
  document.addEventListener("visibilitychange", catchUp, { signal });
  for (const type of ["online", "offline"]) addEventListener(type, attempt, { signal });
  for (;;) {
    await sleep(milliseconds, signal);
    if (signal.aborted) return;
    if (!document.hidden) await attempt();
  }
}
