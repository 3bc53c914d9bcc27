// A game's proof and its disputes.

import { requestText } from "../client/api.js";
import { myKeys, mySeat } from "../client/keys.js";
import { receiptWarning } from "../client/receipt-checks.js";
import { receiptsOf } from "../client/receipts.js";
import { hasEnded } from "../client/stream.js";
import { h, once, paint } from "../lib/dom.js";
import { download } from "../lib/sharing.js";
import { some } from "../lib/words.js";
import { keepFresh } from "../parts/connection.js";
import { disputesPanel, loadDisputes, loadVoiding } from "../parts/disputes.js";
import { gameHeading, loadGame } from "../parts/frame.js";
import { audit, auditReport } from "../parts/report.js";
import { seatKeys } from "../parts/signing.js";

export async function record({ root, id, signal }) {
  const stem = `croupier-${id.slice(0, 8)}`;
  const exportText = () => requestText("GET", `/v1/games/${id}/export`, { patience: 120_000 });
  let game, disputes, voiding, receipts, report, ownKey;

  async function refresh(options) {
    game = await loadGame(id, options);
    [disputes, voiding, receipts] = await Promise.all([
      loadDisputes(game, options),
      loadVoiding(game, options),
      receiptsOf(id),
    ]);
    ownKey = (await myKeys()).find((key) => key.publicKey === mySeat(game)?.public_key);
    draw();
  }

  async function verifyHere() {
    report = await audit(await exportText(), receipts);
    draw();
  }

  function proof() {
    const save = (label, name, disabled, text) =>
      h("button", { disabled, onclick: () => once(name, async () => download(name, await text())) }, label);
    const command = [
      `croupier verify ${stem}.json --keys croupier-keys.json`,
      receipts.length > 0 && ` --receipt ${stem}-receipts.json`,
      ownKey && ` --player-key ${ownKey.publicKey}`,
    ];
    return h(
      "section.panel",
      h("h2", "Were the rules kept?"),
      receiptWarning(id) && h("p.banner", receiptWarning(id)),
      h(
        "p",
        "The export lets anyone redo every shuffle and ruling. It reveals the seeds, so it comes only at the end. ",
        `This browser keeps ${some(receipts.length, "signed receipt")} to hold against it.`,
      ),
      h(
        "div.row",
        h(
          "button.primary",
          { disabled: !hasEnded(game), onclick: () => once("audit", verifyHere) },
          "Verify now",
        ),
        save("Download export", `${stem}.json`, !hasEnded(game), exportText),
        save("Download receipts", `${stem}-receipts.json`, !receipts.length, () =>
          JSON.stringify(receipts, null, 2),
        ),
        save("Download keys", "croupier-keys.json", false, () => requestText("GET", "/v1/keys?limit=1000")),
      ),
      report && auditReport(report),
      h("p.hint", "To check it without trusting this service, run:"),
      h("pre", { tabindex: 0 }, command),
      seatKeys(game),
      h("p.hint", "The server's commitment", h("code.digest", game.seed_commitment)),
      game.server_seed && h("p.hint", "Its seed, revealed at the end", h("code.digest", game.server_seed)),
    );
  }

  function draw() {
    paint(
      root,
      gameHeading(game, "record"),
      h("div.halves", proof(), disputesPanel(game, disputes, voiding, refresh)),
    );
  }

  await refresh();
  keepFresh(refresh, 5000, signal);
}
