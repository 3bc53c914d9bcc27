// Verifying files that the visitor drops in.

import { distinct, receiptsOf } from "../client/receipts.js";
import { h, paint } from "../lib/dom.js";
import { readJson } from "../lib/files.js";
import { problem } from "../lib/messages.js";
import { clipped, tamed } from "../lib/user-text.js";
import { audit, auditReport } from "../parts/report.js";

// A whole saved reply serves as a receipt, and then what it showed is checked too.
const receiptIn = (saved) => saved?.receipt ?? saved;
const gameOf = (saved) => receiptIn(saved).game_id;

export function verify({ root, signal }) {
  // The present attempt: its files, each `{name, kind, …}`, and what came of each export.
  let [files, reports, turn] = [[], new Map(), Promise.resolve()];
  const all = (kind) => files.filter((file) => file.kind === kind);
  const hasExport = (receipt) => all("export").some(({ gameId }) => gameId === gameOf(receipt));
  const isWaiting = (file) => file.kind === "receipts" && !file.receipts.some(hasExport);

  /** Files may come together or one by one. A further export begins a new attempt. */
  async function take(dropped) {
    const fresh = await Promise.all(dropped.map(sorted));
    const again = all("export").length && fresh.some(({ kind }) => kind === "export");
    const stays = (file) =>
      !file.error && !fresh.some(({ name }) => name === file.name) && (!again || isWaiting(file));
    [files, reports] = [[...files.filter(stays), ...fresh], new Map()];
    draw();
    for (const file of all("export")) {
      reports.set(file, await check(file).catch((error) => error));
      draw();
    }
  }

  async function check({ gameId, text }) {
    const dropped = all("receipts").flatMap((file) => file.receipts);
    const receipts = distinct([
      ...dropped.filter((one) => gameOf(one) === gameId),
      ...(await receiptsOf(gameId)),
    ]);
    const keys = all("keys").flatMap((file) => file.keys);
    return audit(text, receipts, keys.length ? keys : null);
  }

  const queue = (dropped) => (turn = turn.then(() => take(dropped)));

  function listed(file) {
    const strays = file.kind === "receipts" && all("export").length && !file.receipts.every(hasExport);
    return h(
      "li",
      clipped(file.name),
      h("span.tag", file.kind),
      strays > 0 && h("span.tag.alert", "of another game: not checked"),
    );
  }

  function outcome(file) {
    const report = reports.get(file);
    let body = h("p.empty", { role: "status" }, "Checking…");
    if (report instanceof Error)
      body = [
        problem(report),
        report.detail && h("details", h("summary", "The details"), tamed(report.detail)),
      ];
    else if (report) body = auditReport(report);
    return h("section.stack", h("h2", clipped(file.name)), body);
  }

  function draw() {
    const onchange = ({ target }) => {
      queue([...target.files]);
      target.value = "";
    };
    const read = files.filter((file) => !file.error);
    paint(
      root,
      h(
        "section.panel.narrow",
        h("h1", "Verify a game"),
        h(
          "p",
          "The service redoes every shuffle and ruling from the file alone, and holds your receipts against it. It trusts its own keys, or else those of a keys file that you add. The report is this service's word: croupier verify gives the same one without it.",
        ),
        h(
          "label.drop",
          h("strong", "Drop an export here, with any receipts and keys"),
          "or choose the files",
          h("input.unseen", { type: "file", multiple: true, onchange }),
        ),
        files.map((file) => file.error && problem(file.error)),
        read.length > 0 && [
          h("ul.files", { "aria-label": "Files of this check" }, read.map(listed)),
          h("div.row", h("button", { onclick: () => ((files = []), draw()) }, "Start again")),
          !all("export").length && h("p.empty", "Now add the game's export."),
        ],
        all("export").map(outcome),
      ),
    );
  }

  addEventListener("dragover", (event) => event.preventDefault(), { signal });
  addEventListener(
    "drop",
    (event) => {
      event.preventDefault();
      queue([...event.dataTransfer.files]);
    },
    { signal },
  );
  draw();
}

/** What a file holds, told by its shape. */
async function sorted(file) {
  const { name } = file;
  try {
    const { text, content } = await readJson(file);
    const items = [content?.items ?? content].flat();
    if (items.length && items.every((one) => one?.public_key && !one.signature))
      return { name, kind: "keys", keys: items };
    if (items.every((one) => receiptIn(one)?.signature)) return { name, kind: "receipts", receipts: items };
    return { name, kind: "export", text, gameId: String(content?.game_id) };
  } catch (error) {
    return { name, error };
  }
}
