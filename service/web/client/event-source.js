// Server-sent events, read with fetch, since EventSource cannot send a token.

import { send } from "./api.js";

export const SILENCE = 40_000; // Two heartbeats missed, and some slack.

/**
 * Read a stream until it ends, falls silent, or the signal fires. `onBlock({id, message})` is called for each
 * message, and for each heartbeat, which has neither.
 */
export async function readStream(path, lastId, { onOpen, onBlock, signal }) {
  const connection = new AbortController();
  const hangUp = () => connection.abort();
  signal.addEventListener("abort", hangUp, { signal: connection.signal });
  let watchdog = setTimeout(hangUp, SILENCE);
  try {
    const headers = lastId ? { "Last-Event-ID": lastId } : {};
    const response = await send("GET", path, { headers, signal: connection.signal });
    onOpen();
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    for (let unread = ""; ;) {
      const { value, done } = await reader.read();
      if (done) return;
      clearTimeout(watchdog);
      watchdog = setTimeout(hangUp, SILENCE);
      const blocks = (unread + value).split(/\r?\n\r?\n/);
      unread = blocks.pop();
      for (const block of blocks) onBlock(parsed(block));
    }
  } finally {
    clearTimeout(watchdog);
    hangUp();
  }
}

function parsed(block) {
  const lines = block.split(/\r?\n/);
  const values = (name) =>
    lines.filter((line) => line.startsWith(name)).map((line) => line.slice(name.length));
  const data = values("data:").join("\n");
  return { id: values("id:").at(-1)?.trim(), message: data ? JSON.parse(data) : undefined };
}
