// The writes that need more than one request's care.

import { keepInvite, post, request } from "./api.js";
import { keepReceipt } from "./receipts.js";
import { setPlayer } from "./session.js";
import { forget, recall, remember } from "./storage.js";

// Not randomUUID, which a page on plain http lacks.
const randomHex = (bytes) =>
  Array.from(crypto.getRandomValues(new Uint8Array(bytes)), (byte) =>
    byte.toString(16).padStart(2, "0"),
  ).join("");

export async function register(name) {
  setPlayer(await post("/v1/players", { name }));
}

export async function createGame(setup) {
  const game = await post("/v1/games", setup, { headers: { "Idempotency-Key": randomHex(16) } });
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

export function makeMove(game, action) {
  return receipted(game.id, "PUT", `/v1/games/${game.id}/moves/${game.turn.move}`, action);
}

/** A write whose reply was lost to a reload is sent again, which yields its receipt. */
export async function finishInterrupted(game) {
  const write = recall(`unanswered.${game.id}`);
  // Without a seat, the write did not take, and repeating it now would be a surprise.
  if (game.you === null) forget(`unanswered.${game.id}`);
  else if (write) await receipted(game.id, ...write).catch(() => {});
}

async function receipted(gameId, method, path, body) {
  const note = `unanswered.${gameId}`;
  const settle = () => recall(note)?.[1] === path && forget(note);
  remember(note, [method, path, body]);
  try {
    const reply = await request(method, path, { body });
    await keepReceipt(reply.receipt);
    settle();
    return reply;
  } catch (error) {
    if (!error.passing) settle();
    throw error;
  }
}
