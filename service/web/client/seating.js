// Sitting down with a key and a sealed seed, and revealing that seed once (G-7).

import { randomHex, sha256 } from "../lib/crypto.js";
import { toast } from "../lib/messages.js";
import { deliver, give, prepare } from "./commands.js";
import { keyForSitting, keyIn, mySeat, mySittings } from "./keys.js";
import { changeSitting, sittingAt } from "./sittings.js";

const NO_KEY = "You sit without a signing key: this browser cannot sign here.";
const NO_SEAL = "Your seed is not sealed: this browser cannot store it.";
const REVEALED =
  "You have already revealed a seed at this table. A second would let the service choose between two deals.";

// What this tab has under way, by game.
const [sittingDown, revealing] = [new Map(), new Map()];

export const isClosed = (game) => game.status === "waiting" && game.seeds_awaited.length > 0;
export const awaitsMySeed = (game) => isClosed(game) && game.seeds_awaited.includes(mySeat(game)?.seat);

/** It takes the game itself, as the seed may be made only once the server's commitment has been seen. */
export async function sitDown(game, seat = null) {
  const key = await keyForSitting(game);
  const sitting = key && (await newSitting(game, key).catch(() => null));
  if (sitting?.reveal) throw new Error(REVEALED);
  if (sitting) {
    sittingDown.set(game.id, sitSealed(game, key, seat, sitting.seed));
    return startIfClosed(await sittingDown.get(game.id).finally(() => sittingDown.delete(game.id)));
  }
  const seated = await takeSeat(game, key, { seat, seed: randomHex(32), seed_hash: null });
  toast(key ? NO_SEAL : NO_KEY);
  return seated;
}

export async function seatBots(game, { level = "standard", seat } = {}) {
  const body = { level, seat };
  return startIfClosed(await give(game, { type: "seat_bots", ...body }, "POST", "bots", { body }));
}

// The command has worked. If the reveal fails, the table's own page tries again and says so.
const startIfClosed = (game) => revealSeed(game).catch(() => game);

/** A sitting that had no answer may have taken effect, so its seed stays until that sitting is known to be over. */
const newSitting = (game, key) =>
  changeSitting(game, key, (last) => (!last || last.seq < game.seq ? { seed: randomHex(32) } : last));

function takeSeat(game, key, sitting) {
  const body = { ...sitting, public_key: key?.publicKey ?? null };
  return give(game, { type: "take_seat", ...body }, "POST", "seats", { body, key });
}

async function sitSealed(game, key, seat, seed) {
  const seated = await takeSeat(game, key, { seat, seed: null, seed_hash: await sha256(seed) });
  const { seq } = seated.receipt;
  await changeSitting(game, key, (sitting) => (sitting.seed === seed ? { ...sitting, seq } : sitting));
  return seated;
}

/** The stored sitting, if it is the one by which the player now holds their seat. */
async function presentSitting(game, key) {
  await sittingDown.get(game.id)?.catch(() => {});
  const sitting = await sittingAt(game, key).catch(() => null);
  if (!sitting || sitting.reveal) return sitting;
  if (sitting.seq) return (await mySittings(game)).at(-1).seq <= sitting.seq ? sitting : null;
  try {
    await sitSealed(game, key, null, sitting.seed); // A repeat, unless another device's sitting holds the seat.
    return sitting;
  } catch (error) {
    if (error.code === "already_seated") return null;
    throw error;
  }
}

/** Whether the player's seat has a seal that only another device can open. */
export async function isSealedElsewhere(game) {
  const key = mySeat(game) && (await keyIn(game));
  if (!key || (await presentSitting(game, key))) return false;
  return Boolean((await mySittings(game)).at(-1).sealed);
}

/** Reveal, if the game waits for a seed that this device holds. It gives the game as it then is. */
export async function revealSeed(game) {
  if (!awaitsMySeed(game)) return game;
  if (!revealing.has(game.id))
    revealing.set(
      game.id,
      reveal(game).finally(() => revealing.delete(game.id)),
    );
  return revealing.get(game.id);
}

async function reveal(game) {
  const key = await keyIn(game);
  let sitting = await presentSitting(game, key);
  if (sitting && !sitting.reveal) {
    const body = { seed: sitting.seed };
    const write = await prepare(game, { type: "reveal_seed", ...body }, "PUT", "seats/me/seed", {
      body,
      key,
    });
    // Another tab may have signed one too. Only the first to be stored is ever sent.
    sitting = await changeSitting(game, key, (stored) => ({ ...stored, reveal: write }));
  }
  return sitting ? deliver(game, sitting.reveal) : game;
}
