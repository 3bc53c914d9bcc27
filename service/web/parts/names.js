// What to call a seat or a player.

import { get } from "../client/api.js";
import { me } from "../client/session.js";
import { clipped, isolated } from "../lib/user-text.js";

const formerNames = new Map();
const seatOf = (game, seat) => game.seats.find((one) => one.seat === seat);

/** `game.you` will not do: in a replay it is whichever seat's eyes were chosen. */
export const isMine = (game, seat) => Boolean(me()) && seatOf(game, seat)?.player_id === me().id;

/** For a sentence. Names need not be unique, so namesakes get their seat's number. */
export function nameOf(game, seat) {
  const taken = seatOf(game, seat);
  if (taken?.bot) return `Bot ${seat}`;
  const name = isolated(taken?.name ?? "");
  if (!name) return `Seat ${seat}`;
  const shared = game.seats.some(
    (one) => one !== taken && one.name && !one.bot && isolated(one.name) === name,
  );
  return shared ? `${name} (seat ${seat})` : name;
}

/** For a place of its own, such as a plate. */
export function nameTag(game, seat) {
  const name = nameOf(game, seat);
  const whole = seatOf(game, seat)?.name;
  return clipped(whole && name === isolated(whole) ? whole : name);
}

export const handLabel = (game) =>
  isMine(game, game.you) ? "Your hand" : `${nameOf(game, game.you)}'s hand`;

/** Seats change hands before the start, so what a player did goes by their id. */
export function nameOfPlayer(game, playerId) {
  const taken = game.seats.find((one) => one.player_id === playerId);
  return taken ? nameOf(game, taken.seat) : isolated(formerNames.get(playerId) ?? "") || "A former player";
}

/** Look up those who have stood up since. A sighting is `{id, player_id}`: an event at which they sat. */
export async function learnNames(game, sightings) {
  for (const { id, player_id: playerId } of sightings) {
    const isThem = (seat) => seat.player_id === playerId;
    if (game.seats.some(isThem) || formerNames.has(playerId)) continue;
    const then = await get(`/v1/events/${id}/replay`, { tries: 1 }).catch(() => null);
    if (then) formerNames.set(playerId, then.game.seats.find(isThem)?.name);
  }
}
