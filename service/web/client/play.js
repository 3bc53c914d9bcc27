// The writes that need more than one request's care.

import { keepInvite, post, request } from "./api.js";
import { keepReceipt } from "./receipts.js";
import { forget, recall, remember } from "./storage.js";

// Not randomUUID, which a page on plain http lacks.
const randomHex = (bytes) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

export async function createGame(setup, signal) {
  const game = await post("/v1/games", setup, { headers: { "Idempotency-Key": randomHex(16) }, signal });
  keepInvite(game.id, game.invite);
  return game;
}

/** It takes the game itself, as the seed may be made only once the server's commitment has been seen. */
export async function sitDown(game, seat = null) {
  const body = { seat, seed: randomHex(32) };
  const seated = await receipted(game.id, "POST", `/v1/games/${game.id}/seats`, body);
  if (seated.receipt.seed !== body.seed || seated.receipt.seed_commitment !== game.seed_commitment) {
    throw new Error(
      "The receipt does not cover your seed and the commitment that you saw. Do not trust this deal.",
    );
  }
  return seated;
}

export function makeMove(game, action, signal) {
  return receipted(game.id, "PUT", `/v1/games/${game.id}/moves/${game.turn.move}`, action, signal);
}

/**
 * A write whose reply was lost to a reload is sent again, but only once that can yield nothing but its receipt.
 * A move that is still open is the player's to choose anew: this gives its number, and otherwise null.
 */
export async function finishInterrupted(game) {
  const write = recall(`unanswered.${game.id}`);
  const move = Number(/\/moves\/(\d+)$/.exec(write?.[1])?.[1]);
  if (game.you === null) forget(`unanswered.${game.id}`);
  else if (move >= game.turn?.move) return move;
  else if (write) await receipted(game.id, ...write).catch(() => {});
  return null;
}

async function receipted(gameId, method, path, body, signal) {
  const note = `unanswered.${gameId}`;
  const settle = () => recall(note)?.[1] === path && forget(note);
  remember(note, [method, path, body]);
  try {
    const reply = await request(method, path, { body, signal });
    await keepReceipt(reply.receipt);
    settle();
    return reply;
  } catch (error) {
    if (error.status && !error.passing) settle();
    throw error;
  }
}
