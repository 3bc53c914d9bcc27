// Opening, showing and resolving disputes.

import { getAll, request } from "../client/api.js";
import { openDispute } from "../client/commands.js";
import { me } from "../client/session.js";
import { hasEnded } from "../client/stream.js";
import { ask } from "../lib/dialogs.js";
import { choice, field, h } from "../lib/dom.js";
import { toast } from "../lib/messages.js";
import { when } from "../lib/time.js";
import { quotation } from "../lib/user-text.js";
import { seqOf } from "../lib/words.js";
import { nameOfPlayer } from "./names.js";

const words = (name, required) =>
  h("textarea", { name, required, maxlength: 2000, rows: 4, autofocus: required });

export const loadDisputes = (game, options) => getAll(`/v1/games/${game.id}/disputes`, {}, options);

/** The disputes of one event, and the button that opens another. `changed()` follows any write. */
export function disputesAbout(game, eventId, subject, disputes, changed) {
  const here = disputes.filter((dispute) => dispute.event_id === eventId);
  const mayDispute = game.you !== null && !here.some((dispute) => dispute.player_id === me()?.id);
  const open = async () => {
    const content = [
      h("p", subject),
      field("What do you hold to be wrong?", words("claim", true)),
      h(
        "p.hint",
        "The referee checks the game again at once, and an auditor has the last word. Play goes on.",
      ),
    ];
    if (
      await ask(
        "Dispute this",
        content,
        "Open the dispute",
        ({ claim }, signal) => openDispute(game, seqOf(eventId), claim, signal),
        { draft: `${me().id} disputes ${eventId}` },
      )
    ) {
      toast("Your dispute is open.");
      await changed();
    }
  };
  return [
    mayDispute && h("button.dispute-this", { onclick: open }, "Dispute this"),
    here.map((dispute) => disputeCard(game, dispute, changed, { besideRuling: true })),
  ];
}

export function disputeCard(game, dispute, changed, { besideRuling = false } = {}) {
  const { claim, finding, resolution, status } = dispute;
  const found =
    besideRuling && finding.ruling ? finding.summary.replace(finding.ruling.summary, "") : finding.summary;
  const quoted = (text) =>
    text === null
      ? h("p.hint", hasEnded(game) ? "The words were erased." : "The words are hidden until the game ends.")
      : text && quotation(text);
  return h(
    "article.dispute",
    { key: dispute.id },
    h(
      "header",
      h(
        "strong",
        nameOfPlayer(game, dispute),
        " disputes ",
        h("a", { href: `#/events/${dispute.event_id}` }, `event ${seqOf(dispute.event_id)}`),
      ),
      h("span.tag", { class: status === "open" && "alert" }, status),
      h("small", when(dispute.opened_at)),
    ),
    quoted(claim),
    h("p", h("b", finding.valid ? "✓ The referee's check holds. " : "✗ The referee's check fails. "), found),
    resolution && [h("p", h("b", `The auditor's ruling: ${resolution.outcome}.`)), quoted(resolution.note)],
    !resolution &&
      me()?.role === "auditor" &&
      h("button.primary", { onclick: async () => (await resolve(game, dispute)) && changed() }, "Resolve"),
  );
}

function resolve(game, dispute) {
  const outcomes = [
    ["dismissed", "Dismissed: the ruling stands"],
    ["upheld", "Upheld: the player is right"],
  ];
  if (hasEnded(game)) outcomes.push(["voided", "Voided: upheld, and nobody wins"]);
  const content = [
    field("Outcome", choice({ name: "outcome", autofocus: true }, outcomes)),
    field("Your reasons", words("note", false)),
    h("p.hint", "A resolution is final. The players read your reasons once the game has ended."),
  ];
  return ask(
    "Resolve the dispute",
    content,
    "Give the ruling",
    (body, signal) => request("PUT", `/v1/disputes/${dispute.id}/resolution`, { body, signal }),
    { draft: `${me().id} resolves ${dispute.id}` },
  );
}
