// The steps of a dispute that are asked about first. Each gives the reply, or undefined if it was cancelled.

import { post, request } from "../client/api.js";
import { openDispute, withdrawDispute } from "../client/commands.js";
import { me } from "../client/session.js";
import { hasEnded } from "../client/stream.js";
import { ask } from "../lib/dialogs.js";
import { choice, field, h } from "../lib/dom.js";
import { toast } from "../lib/messages.js";
import { seqOf } from "../lib/words.js";

export const wordsBox = (name, attributes) =>
  h("textarea", { name, maxlength: 2000, rows: 4, ...attributes });

export async function askToDispute(game, eventId, subject) {
  const content = [
    h("p", subject),
    field("What do you hold to be wrong?", wordsBox("claim", { required: true, autofocus: true })),
    h("p.hint", "The referee checks the game again at once, and an auditor has the last word. Play goes on."),
  ];
  const dispute = await ask(
    "Dispute this",
    content,
    "Open the dispute",
    ({ claim }, signal) => openDispute(game, seqOf(eventId), claim, signal),
    { draft: `${me().id} disputes ${eventId}` },
  );
  if (dispute) toast("Your dispute is open.");
  return dispute;
}

export function askToWithdraw(game, dispute) {
  const warning = h("p", "That is final: you cannot dispute this event again.");
  return ask("Withdraw your dispute?", warning, "Withdraw it", (_, signal) =>
    withdrawDispute(game, dispute.id, signal),
  );
}

export function askToResolve(game, dispute) {
  const outcomes = [
    ["dismissed", "Dismissed: the ruling stands"],
    ["upheld", "Upheld: the player is right"],
  ];
  if (hasEnded(game)) outcomes.push(["voided", "Voided: upheld, and nobody wins"]);
  const content = [
    field("Outcome", choice({ name: "outcome", autofocus: true }, outcomes)),
    field("Your reasons", wordsBox("note")),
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

export function askToVoid(game) {
  const content = [
    field("Your reasons", wordsBox("note", { autofocus: true })),
    h("p.hint", "Nobody wins, and that is final. Whoever can see the game can read your reasons."),
  ];
  return ask(
    "Void this game?",
    content,
    "Void it",
    (body, signal) => post(`/v1/games/${game.id}/voiding`, body, { signal }),
    { draft: `${me().id} voids ${game.id}` },
  );
}
