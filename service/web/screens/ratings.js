// The best players of one card game.

import { loadRulesets } from "../client/rulesets.js";
import { h, paint } from "../lib/dom.js";
import { some } from "../lib/words.js";
import { decimal, ranking, ratingHint, skillOf } from "../parts/ranking.js";

export async function ratings({ root, query }) {
  const rulesets = await loadRulesets();
  const shown = query.get("ruleset") ?? rulesets[0].id;
  const table = await ranking(
    `/v1/rulesets/${encodeURIComponent(shown)}/ratings`,
    {},
    {
      columns: {
        Rating: ({ rating }) => [
          h("b", decimal(rating.value)),
          rating.provisional && h("small", "provisional"),
        ],
        Skill: ({ rating }) => [skillOf(rating), h("small", some(rating.games, "game"))],
      },
      empty: "No rated game has finished yet. Tick “Rated” when you create a table.",
      redraw: draw,
    },
  );

  function draw() {
    const tab = ({ id, title }) =>
      h("a", { href: `#/ratings?ruleset=${id}`, "aria-current": id === shown && "page" }, title);
    paint(
      root,
      h(
        "div.narrow.stack",
        h("div.heading", h("h1", "Ratings"), h("nav.tabs", { "aria-label": "Card game" }, rulesets.map(tab))),
        h("section.panel", table(), ratingHint()),
      ),
    );
  }

  draw();
}
