import { randomHex } from "../lib/crypto.js";
import { keepInvite, post } from "./api.js";

export async function createGame(setup, signal) {
  const game = await post("/v1/games", setup, { headers: { "Idempotency-Key": randomHex(16) }, signal });
  keepInvite(game.id, game.invite);
  return game;
}
