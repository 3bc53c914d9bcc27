// The table itself, as both the live game and the replay draw it.

import { h } from "../lib/dom.js";
import { nameOf } from "../lib/words.js";
import { kindOf } from "./kinds.js";
import { outcome } from "./narration.js";
import { plate } from "./plate.js";

export function felt(scene) {
  const { game, status } = scene;
  const cards = game.view
    ? kindOf(game.ruleset).board({ draft: {}, ...scene })
    : [
        h(
          "div.plates",
          game.seats.map(({ seat }) => plate(game, seat)),
        ),
        status,
      ];
  return h(
    "section.felt",
    { "aria-label": "The table", "data-seq": game.seq },
    game.result && result(game),
    cards,
  );
}

function result(game) {
  const { ranks, scores } = game.result;
  const seats = [...game.seats].sort((a, b) => ranks[a.seat] - ranks[b.seat]);
  const stayed = seats.filter(({ resigned }) => !resigned).map(({ seat }) => seat);
  const tied = stayed.some((a) => stayed.some((b) => scores[a] === scores[b] && ranks[a] !== ranks[b]));
  return h(
    "section.result",
    h("h2", outcome(game)),
    h(
      "table",
      h("thead.unseen", h("tr", h("th", "Rank"), h("th", "Player"), h("th", "Score"))),
      h(
        "tbody",
        seats.map(({ seat, resigned }) =>
          h(
            "tr",
            h("td", `${ranks[seat]}.`),
            h("td", nameOf(game, seat), resigned && " (resigned)"),
            h("td", scores[seat]),
          ),
        ),
      ),
    ),
    tied && h("p.hint", kindOf(game.ruleset).tieBreak),
    h("a.button.primary", { href: `#/games/${game.id}/record`, "data-next": true }, "Check the record"),
  );
}
