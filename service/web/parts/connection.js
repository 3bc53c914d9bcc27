// Keeping a screen up to date, and saying so when that fails.

import { follow } from "../client/stream.js";
import { h, paint } from "../lib/dom.js";
import { toast } from "../lib/messages.js";
import { sleep, timeOfDay } from "../lib/time.js";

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
  follow(game, { signal, onMessage, onConnection }).catch((error) =>
    notice(`This game no longer updates. ${error.message}`),
  );
}

/** Call `refresh({tries: 1})` again and again while the tab is in view. It hands that on to its requests. */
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
  for (const type of ["online", "offline"]) addEventListener(type, attempt, { signal });
  for (;;) {
    await sleep(milliseconds, signal);
    if (signal.aborted) return;
    if (!document.hidden) await attempt();
  }
}
