// Disputes in brief, wherever they show. Each has a page of its own, in screens/dispute.js.

import { get, getAll } from "../client/api.js";
import { me } from "../client/session.js";
import { hasEnded } from "../client/stream.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { quotation, sentence } from "../lib/user-text.js";
import { seqOf, some } from "../lib/words.js";
import { askToDispute, askToResolve, askToVoid } from "./dispute-dialogs.js";
import { nameOfPlayer } from "./names.js";

export const loadDisputes = (game, options) => getAll(`/v1/games/${game.id}/disputes`, {}, options);
export const loadVoiding = (game, options) =>
  game.result?.voided ? get(`/v1/games/${game.id}/voiding`, options) : null;

const statusOf = (dispute) => (dispute.withdrawn ? "withdrawn" : dispute.status);
export const statusTag = (dispute) =>
  h("span.tag", { class: dispute.status === "open" && "alert" }, statusOf(dispute));

/** What a finding says apart from its ruling, which the service words better elsewhere. */
export const findingLine = ({ valid, summary, ruling }) =>
  h(
    "p",
    h("b", valid ? "✓ The referee's check holds. " : "✗ The referee's check fails. "),
    ruling ? summary.replace(ruling.summary, "") : summary,
  );

/** A claim, a comment or a note, which is null where the caller may not read it. */
export function quoted(game, text) {
  if (text !== null) return text && quotation(text);
  return h("p.hint", hasEnded(game) ? "The words were erased." : "The words are hidden until the game ends.");
}

export const closing = (game, { resolution, withdrawn }) =>
  withdrawn
    ? h("p", h("b", "Its author withdrew it."))
    : [h("p", h("b", `The auditor's ruling: ${resolution.outcome}.`)), quoted(game, resolution.note)];

/** `changed()` follows any write, here and below. */
export const resolveButton = (game, dispute, changed) =>
  !dispute.resolution &&
  me()?.role === "auditor" &&
  h("button.primary", { onclick: async () => (await askToResolve(game, dispute)) && changed() }, "Resolve");

/** The disputes of one event, and the button that opens another. `subject` is that event or its ruling. */
export function disputesAbout(game, eventId, subject, disputes, changed) {
  const here = disputes.filter((dispute) => dispute.event_id === eventId);
  const mayDispute = game.you !== null && !here.some((dispute) => dispute.player_id === me()?.id);
  const open = async () => (await askToDispute(game, eventId, sentence(subject))) && changed();
  return [
    mayDispute && h("button.dispute-this", { onclick: open }, "Dispute this"),
    here.map((dispute) => disputeCard(game, dispute, changed)),
  ];
}

export function disputeCard(game, dispute, changed) {
  const { comments } = dispute;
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
      statusTag(dispute),
      h("small", when(dispute.opened_at), comments.length > 0 && ` · ${some(comments.length, "comment")}`),
    ),
    quoted(game, dispute.claim),
    findingLine(dispute.finding),
    dispute.resolution && closing(game, dispute),
    h(
      "div.row",
      h("a.button", { href: `#/disputes/${dispute.id}` }, "The whole dispute"),
      resolveButton(game, dispute, changed),
    ),
  );
}

/** All of a game's disputes, and an auditor's voiding of it. */
export function disputesPanel(game, disputes, voiding, changed) {
  const mayVoid = me()?.role === "auditor" && game.result && !voiding && !game.open_disputes;
  return h(
    "section.panel",
    h("h2", "Disputes"),
    voiding?.dispute_id === null &&
      h(
        "article.dispute",
        h("header", h("strong", "An auditor voided this game"), h("small", when(voiding.at))),
        quoted(game, voiding.note),
      ),
    disputes.map((dispute) => disputeCard(game, dispute, changed)),
    !disputes.length && h("p.empty", "None. A player can dispute any moment of the replay."),
    mayVoid &&
      h(
        "div.row",
        h("button.danger", { onclick: async () => (await askToVoid(game)) && changed() }, "Void the game"),
      ),
  );
}

/** How a game's disputes stand, in a few words. Null if it has had none, and is not void. */
export function disputeStanding({ open_disputes: open, dispute_outcome: last, result }) {
  if (open) return open > 1 ? `${open} disputes open` : "Dispute open";
  if (result?.voided) return "Voided";
  return last && `Dispute ${last}`;
}

export const disputeTag = (game) =>
  disputeStanding(game) && h("span.tag", { class: game.open_disputes && "alert" }, disputeStanding(game));
