// One organiser's games with one label, summed for each player.

import { get } from "../client/api.js";
import { loadRulesets } from "../client/rulesets.js";
import { findGames } from "../client/shelves.js";
import { h, once, paint } from "../lib/dom.js";
import { isolated, tamed } from "../lib/user-text.js";
import { gameRow } from "../parts/game-row.js";
import { ERASED, ranking } from "../parts/ranking.js";

const GAMES = 10;

export async function standings({ root, query }) {
  const league = { created_by: query.get("created_by"), label: query.get("label") };
  if (!league.created_by || !league.label) throw new Error("This link lacks its organiser or its label.");
  const find = (wanted) => findGames([String(new URLSearchParams(league))], wanted, Boolean);
  const [organiser, table] = await Promise.all([
    get(`/v1/players/${encodeURIComponent(league.created_by)}`),
    ranking("/v1/standings", league, {
      columns: { Played: (row) => row.played, Won: (row) => row.won, Score: (row) => row.score },
      empty: "No game with this label has finished yet.",
      redraw: draw,
    }),
    loadRulesets(),
  ]);
  let found = await find(GAMES);

  async function showMore() {
    found = await find(found.games.length + 2 * GAMES);
    draw();
  }

  function draw() {
    const name = organiser.name === null ? ERASED : isolated(organiser.name);
    paint(
      root,
      h(
        "div.narrow.stack",
        h("h1", "Standings: ", h("bdi", tamed(league.label))),
        h("p", "Organised by ", h("a", { href: `#/players/${organiser.id}` }, name)),
        h(
          "section.panel",
          table(),
          h("p.hint", "Most wins first, then the highest total score. A voided game counts for nothing."),
        ),
        found.games.length > 0 &&
          h(
            "section.panel",
            h("h2", "Its games"),
            h("ul.games", found.games.map(gameRow)),
            found.more && h("button.quiet", { onclick: () => once("games", showMore) }, "Show more games"),
          ),
      ),
    );
  }

  draw();
}
