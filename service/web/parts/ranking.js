// What standings, ratings and a player's page share.

import { get } from "../client/api.js";
import { h, once } from "../lib/dom.js";
import { clipped, isolated } from "../lib/user-text.js";

export const ERASED = "A former player";

export const standingsLink = ({ created_by, label }) =>
  h("a", { href: `#/standings?${new URLSearchParams({ created_by, label })}` }, isolated(label));

export const decimal = (number) =>
  number
    .toFixed(1)
    .replace(/^-(?=0\.0$)/, "")
    .replace("-", "−");
export const skillOf = ({ skill, uncertainty }) => `${decimal(skill)}\u00a0±\u00a0${decimal(uncertainty)}`;
export const ratingHint = () =>
  h(
    "p.hint",
    "Only rated games count. A rating is the estimated skill less three times its uncertainty, so it starts " +
      "at 0. It is provisional for the first 10 games.",
  );

/**
 * A list of players, best first, which loads a page at a time. `columns` gives each further cell by its title.
 * This gives a function that draws the list, and calls `redraw()` when there is more of it.
 */
export async function ranking(path, query, { columns, empty, redraw }) {
  const read = (more) => get(`${path}?${new URLSearchParams({ ...query, ...more })}`);
  let { items, next } = await read();

  async function showMore() {
    const page = await read({ cursor: next });
    [items, next] = [[...items, ...page.items], page.next];
    redraw();
  }

  const row = (item) =>
    h(
      "tr",
      h("td", `${item.rank}.`),
      h(
        "td.person",
        item.name === null ? ERASED : h("a", { href: `#/players/${item.player_id}` }, clipped(item.name)),
      ),
      Object.values(columns).map((cell) => h("td.number", cell(item))),
    );
  const titles = () => Object.keys(columns).map((title) => h("th.number", title));
  return () => [
    items.length
      ? h(
          "table.listing",
          h("thead", h("tr", h("th", "Rank"), h("th", "Player"), titles())),
          h("tbody", items.map(row)),
        )
      : h("p.empty", empty),
    next && h("button.quiet", { onclick: () => once("more", showMore) }, "Show more"),
  ];
}
