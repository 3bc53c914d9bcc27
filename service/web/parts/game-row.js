// One game in a list.

import { rulesetOf } from "../client/rulesets.js";
import { awaitsMySeed, isClosed } from "../client/seating.js";
import { h } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { capital, some } from "../lib/words.js";
import { disputeTag } from "./disputes.js";
import { nameTag } from "./names.js";
import { outcome } from "./narration.js";

export const isMyTurn = (game) => game.legal.length > 0;

export function gameRow(game) {
  const player = ({ seat }) =>
    h("span.player", nameTag(game, seat), game.result && h("b", game.result.scores[seat]));
  return h(
    "li",
    { key: game.id },
    h(
      "a",
      { href: `#/games/${game.id}` },
      h("strong", rulesetOf(game.ruleset).title, game.private && " (private)", " ", disputeTag(game)),
      h("span.tag", { class: isMyTurn(game) && "alert" }, standing(game)),
      h("span.players", game.seats.length ? game.seats.map(player) : "Nobody yet"),
      h(
        "small",
        h("time", { datetime: game.created_at }, when(game.created_at)),
        game.result && ` · ${outcome(game)}`,
      ),
    ),
  );
}

function standing(game) {
  const free = some(game.seat_count - game.seats.length, "seat");
  if (isMyTurn(game)) return "Your turn";
  if (isClosed(game)) return awaitsMySeed(game) ? "Your seed is awaited" : "Seeds awaited";
  if (game.status === "waiting") return game.you === null ? `Join: ${free} free` : `${free} free`;
  return game.status === "playing" && game.you === null ? "Watch live" : capital(game.status);
}
