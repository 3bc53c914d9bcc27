// Events and results in words.

import { listed, spaced } from "../lib/words.js";
import { kindOf } from "./kinds.js";
import { nameOf, nameOfPlayer } from "./names.js";

export function outcome(game, { winners, voided } = game.result) {
  if (voided) return "An auditor voided the result";
  if (!winners.length) return "Nobody wins";
  return `${listed(winners.map((seat) => nameOf(game, seat)))} ${winners.length > 1 ? "share the win" : "wins"}`;
}

const AT_EVERY_TABLE = {
  game_created: () => "The table opens, and the server commits to its seed.",
  seat_taken: (event, who) => `${who} sits down${event.seeded ? " and adds a seed to the shuffle" : ""}.`,
  seat_left: (event, who) => `${who} stands up from seat ${event.seat}.`,
  bot_seated: (event) => `A ${event.level} bot takes seat ${event.seat}.`,
  game_started: () => "The game starts.",
  game_cancelled: (event) => `The game is cancelled${event.reason === "expired" ? " after 7 days" : ""}.`,
  deadline_missed: (event, who) => `${who} runs out of time, so the clock moves.`,
  seat_resigned: (event, who) =>
    `${who} ${event.reason === "choice" ? "resigns" : "has missed three moves"}. A bot plays on.`,
  game_finished: (event, who, game) => `The game is over. ${outcome(game, event)}.`,
  dispute_opened: (event, who) => `${who} opens a dispute.`,
  dispute_resolved: (event) => `An auditor resolves a dispute: ${event.outcome}.`,
  secrets_viewed: () => "An auditor looks at the hidden cards.",
};

/** Whoever held the event's seat at the time. */
function actor(event, game, log) {
  const sat = (one) =>
    one.seq < event.seq && one.seat === event.seat && ["seat_taken", "bot_seated"].includes(one.type);
  const playerId = event.player_id ?? log.findLast(sat)?.player_id;
  return playerId ? nameOfPlayer(game, playerId) : nameOf(game, event.seat);
}

/** An event as a sentence. One of a type that the page does not know is at least named. */
export function describe(event, game, log = []) {
  const who = event.seat == null ? null : actor(event, game, log);
  const sentence = kindOf(game.ruleset).sentences[event.type] ?? AT_EVERY_TABLE[event.type];
  return sentence ? sentence(event, who, game) : `${who ?? "Event"}: ${spaced(event.type)}.`;
}

export function pauseAfter(event, game) {
  const { deeds, pauses } = kindOf(game.ruleset);
  if (deeds.includes(event.type) && event.seat === game.you && event.by === "player") return 400;
  return pauses[event.type] ?? (event.type in AT_EVERY_TABLE ? 100 : 600);
}
