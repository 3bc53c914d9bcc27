// Verifying files that the visitor drops in.

import { distinct, receiptsOf } from "../client/receipts.js";
import { h, paint } from "../lib/dom.js";
import { problem } from "../lib/messages.js";
import { some } from "../lib/words.js";
import { audit, auditReport } from "../parts/report.js";

const LARGEST_FILE = 64 * 2 ** 20;

export function verify({ root, signal }) {
  let [exported, dropped, outcome, latest] = [null, [], null, null];

  /** Files may come together or one by one, in any order. */
  async function take(files) {
    const attempt = (latest = Symbol());
    const show = (make) => attempt === latest && ((outcome = make), draw());
    show(() => h("p.empty", { role: "status" }, "Checking…"));
    try {
      for (const file of files) sort(file.name, await textOf(file));
      if (!exported)
        return show(() =>
          h("p.empty", `${some(dropped.length, "receipt")} read. Now add the game's export.`),
        );
      const { name, gameId, text } = exported;
      const own = dropped.filter((receipt) => receipt.game_id === gameId);
      const report = await audit(text, distinct([...own, ...(await receiptsOf(gameId))]));
      const others = dropped.length - own.length;
      show(() => [
        h("h2", name),
        auditReport(report),
        others > 0 && h("p.banner", `Not checked: ${some(others, "receipt")} of another game.`),
      ]);
    } catch (error) {
      show(() => problem(error));
    }
  }

  function sort(name, text) {
    let content;
    try {
      content = JSON.parse(text);
    } catch (error) {
      throw new Error(`${name} is not whole JSON. ${error.message}`);
    }
    const receipts = [content].flat().map((one) => one?.receipt ?? one);
    if (receipts.every((one) => one?.signature)) dropped = distinct([...dropped, ...receipts]);
    else if (!content?.items?.[0]?.public_key) exported = { name, text, gameId: String(content?.game_id) }; // The service has its own keys.
  }

  function draw() {
    const onchange = ({ target }) => {
      take([...target.files]);
      target.value = "";
    };
    paint(
      root,
      h(
        "section.panel.narrow",
        h("h1", "Verify a game"),
        h(
          "p",
          "The service redoes every shuffle and ruling from the file alone, and holds your receipts against it.",
        ),
        h(
          "label.drop",
          h("strong", "Drop an export here, with any receipts"),
          "or choose the files",
          h("input.unseen", { type: "file", multiple: true, onchange }),
        ),
        outcome?.(),
      ),
    );
  }

  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  addEventListener(
    "drop",
    (event) => {
      event.preventDefault();
      take([...event.dataTransfer.files]);
    },
    { signal },
  );
  draw();
}

/** Windows shells save UTF-16. JSON starts with an ASCII character, so a zero byte gives that away. */
async function textOf(file) {
  if (file.size > LARGEST_FILE) throw new Error(`${file.name} is over 64 MiB, more than any game's export.`);
  const bytes = new Uint8Array(await file.arrayBuffer());
  let encoding = "utf-8";
  if (bytes[0] === 0xfe || bytes[0] === 0) encoding = "utf-16be";
  else if (bytes[0] === 0xff || bytes[1] === 0) encoding = "utf-16le";
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    throw new Error(`${file.name} is not text.`);
  }
}
