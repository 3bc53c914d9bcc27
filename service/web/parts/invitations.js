// Inviting past opponents, answering invitations, and playing again.

import { get, keepInvite, post } from "../client/api.js";
import { standUp } from "../client/commands.js";
import { sitDown } from "../client/seating.js";
import { me } from "../client/session.js";
import { findGames } from "../client/shelves.js";
import { h, once } from "../lib/dom.js";
import { when } from "../lib/time.js";
import { clipped, isolated } from "../lib/user-text.js";
import { gameRow } from "./game-row.js";

const RECENT_GAMES = 50;
const MOST_OPPONENTS = 20;
const MOST_INVITATIONS = 20;
const hostNames = new Map();

export const recentGames = async () => (await get(`/v1/games?mine=true&limit=${RECENT_GAMES}`)).items;

/** A tick box for each person in these games, named `guest.PLAYER_ID`. `chosen` comes first, already ticked. */
export function guestList(games, chosen) {
  const people = new Map(chosen && [[chosen.player_id, chosen]]);
  for (const { seats, created_at: at } of games) {
    for (const seat of seats) {
      if (seat.player_id && seat.name && !people.has(seat.player_id))
        people.set(seat.player_id, { ...seat, at });
    }
  }
  people.delete(me().id);
  // Names need not be unique, so the last game tells namesakes apart.
  const box = (person) =>
    h(
      "label.check",
      h("input", { type: "checkbox", name: `guest.${person.player_id}`, checked: person === chosen }),
      clipped(person.name),
      person.at && h("small", when(person.at)),
    );
  return (
    people.size > 0 &&
    h(
      "details.guests",
      { open: Boolean(chosen) },
      h("summary", "Invite past opponents"),
      [...people.values()].slice(0, MOST_OPPONENTS).map(box),
      h("p.hint", "Each gets a seat that nobody else can take."),
    )
  );
}

export const guestsIn = (values) =>
  Object.keys(values).flatMap((name) => /^guest\.(.+)/.exec(name)?.[1] ?? []);

/** Sit down if need be, and go to the table, unless the visitor has gone elsewhere meanwhile. */
async function join(finding) {
  const here = location.hash;
  const game = await finding;
  keepInvite(game.id, game.invite);
  if (game.status === "waiting" && game.you === null) await sitDown(game);
  if (location.hash === here) location.hash = `/games/${game.id}`;
}

/** The tables at which a seat is reserved for the visitor, as `{games}`. */
export async function findInvitations(options) {
  if (me()?.role !== "player") return { games: [] };
  const found = await findGames(["invited=true"], MOST_INVITATIONS, Boolean, options);
  // A host need not sit, and then the game does not name them.
  for (const { created_by: host } of found.games) {
    if (!hostNames.has(host)) hostNames.set(host, (await get(`/v1/players/${host}`, options)).name);
  }
  return found;
}

/** `changed()` follows the declining of one. */
export function invitationsPanel(games, changed) {
  const answers = (game) =>
    h(
      "div.row",
      h(
        "button.primary",
        { onclick: () => once(game.id, () => join(get(`/v1/games/${game.id}`))) },
        "Accept",
      ),
      h(
        "button",
        { "data-single-tap": true, onclick: () => once(game.id, () => standUp(game).then(() => changed())) },
        "Decline",
      ),
      h(
        "span",
        game.rematch_of
          ? "A rematch"
          : `From ${isolated(hostNames.get(game.created_by) ?? "a former player")}`,
      ),
    );
  const row = (game) => {
    const item = gameRow(game);
    item.append(answers(game));
    return item;
  };
  return (
    games.length > 0 &&
    h(
      "section.panel.invitations",
      { key: "invitations", "aria-label": "Invitations" },
      h("h2", "Invitations"),
      h("ul.games", games.map(row)),
    )
  );
}

/** Everybody who asks gets the same table, at which the others' seats are reserved. */
export const playAgainButton = (game) =>
  game.seats.some((seat) => seat.player_id === me()?.id) &&
  h(
    "button.gold",
    { onclick: () => once("again", () => join(post(`/v1/games/${game.id}/rematch`))) },
    "Play again",
  );
