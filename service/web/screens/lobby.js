import { get, post } from "../client/api.js";
import { createGame, sitDown } from "../client/play.js";
import { loadRulesets, rulesetOf } from "../client/rulesets.js";
import { me } from "../client/session.js";
import { field, h, once, paint } from "../lib/dom.js";
import { poll, when } from "../lib/time.js";
import { listed, nameOf, some } from "../lib/words.js";
import { kindOf } from "../parts/kinds.js";
import { ensurePlayer, nameInput } from "../parts/naming.js";
import { outcome } from "../parts/narration.js";
import { newTable, usualSeats } from "../parts/new-table.js";
import { showRules } from "../parts/rules.js";

const PAGE = 6;
const isMyTurn = (game) => game.legal.length > 0;

export async function lobby({ root, signal }) {
  const rulesets = await loadRulesets();
  const shelf = (title, empty, ...filters) => ({
    title,
    empty,
    filters,
    wanted: PAGE,
    games: [],
    more: false,
  });
  const shelves = [
    // Asked for apart, so that a game that waits for me shows however old it is.
    me()?.role === "player" && shelf("My games", "You have not played yet.", "my_turn=true", "mine=true"),
    shelf("Open tables", "No table is waiting. Create one!", "status=waiting"),
    {
      ...shelf("Watch", "Nobody else has played here lately.", "status=playing", "status=finished"),
      othersOnly: true,
    },
  ].filter(Boolean);

  const refresh = async () => {
    await Promise.all(shelves.map(fill));
    draw();
  };
  const start = (make) => () =>
    once("start", async () => {
      if (!(await ensurePlayer(root.querySelector("[name=name]")?.value))) return;
      const game = await make();
      if (game) location.hash = `/games/${game.id}`;
      else draw();
    });

  const offer = (ruleset) => {
    const kind = kindOf(ruleset.id);
    return h(
      "section.offer",
      { "aria-label": ruleset.title },
      h("div.emblem", { "aria-hidden": "true" }, kind.emblem()),
      h(
        "div.stack",
        h(
          "header",
          h("h2", ruleset.title),
          h("button.quiet", { onclick: () => showRules(ruleset.id) }, "Rules"),
        ),
        h("p", kind.blurb),
        h(
          "div.row",
          me()?.role !== "auditor" && [
            h("button.primary", { onclick: start(() => againstBots(ruleset)) }, "Play against bots"),
            h("button", { onclick: start(() => newTable(ruleset)) }, "Create a table"),
          ],
        ),
      ),
    );
  };
  const list = (one) =>
    h(
      "section.panel",
      { "aria-label": one.title },
      h("h2", one.title),
      one.games.length ? h("ul.games", one.games.map(entry)) : h("p.empty", one.empty),
      one.more && h("button.quiet", { onclick: () => ((one.wanted += 2 * PAGE), refresh()) }, "Show more"),
    );
  const toGames = (event) => event.key === "Enter" && root.querySelector(".offer .primary").focus();
  const waiting = () => shelves[0].games.filter(isMyTurn);
  const draw = () =>
    paint(
      root,
      h(
        "div.welcome",
        h(
          "div",
          h("h1", "Take a seat"),
          h("p.lead", "Every card accounted for, and every ruling explained."),
        ),
        !me() && field("Your name", nameInput({ placeholder: "Then pick a game", onkeyup: toGames })),
      ),
      waiting().length > 0 &&
        h(
          "a.button.gold.nudge",
          { href: `#/games/${waiting()[0].id}` },
          `It is your turn at ${rulesetOf(waiting()[0].ruleset).title}`,
          waiting().length > 1 && ", and elsewhere too",
        ),
      h("div.offers", rulesets.map(offer)),
      h("div.shelves", shelves.map(list)),
    );

  await refresh();
  poll(refresh, 5000, signal);
}

async function againstBots(ruleset) {
  const game = await createGame({ ruleset: ruleset.id, seats: usualSeats(ruleset) });
  await sitDown(game);
  return post(`/v1/games/${game.id}/bots`, {});
}

async function fill(shelf) {
  const found = new Map();
  let more = false;
  for (const filter of shelf.filters) {
    let [cursor, left] = [null, shelf.wanted];
    do {
      const page = await get(
        `/v1/games?${filter}&limit=${Math.min(left, 100)}${cursor ? `&cursor=${cursor}` : ""}`,
      );
      for (const game of page.items) if (!shelf.othersOnly || game.you === null) found.set(game.id, game);
      [cursor, left] = [page.next, left - 100];
    } while (cursor && left > 0);
    more ||= Boolean(cursor);
  }
  Object.assign(shelf, {
    games: [...found.values()].slice(0, shelf.wanted),
    more: more || found.size > shelf.wanted,
  });
}

function entry(game) {
  const names = listed(game.seats.map(({ seat }) => nameOf(game, seat))) || "Nobody yet";
  return h(
    "li",
    { key: game.id },
    h(
      "a",
      { href: `#/games/${game.id}` },
      h(
        "span.about",
        h("strong", rulesetOf(game.ruleset).title, game.private && " (private)"),
        h("span", names),
        h("small", game.result ? outcome(game) : when(game.created_at)),
      ),
      h("span.tag", { class: isMyTurn(game) && "alert" }, standing(game)),
    ),
  );
}

function standing(game) {
  const free = some(game.seat_count - game.seats.length, "seat");
  if (isMyTurn(game)) return "Your turn";
  if (game.status === "waiting") return game.you === null ? `Join: ${free} free` : `${free} free`;
  return game.status === "playing" && game.you === null ? "Watch live" : game.status;
}
