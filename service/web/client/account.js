// Getting, changing and leaving an account.

import { get, post, request } from "./api.js";
import { me, setPlayer } from "./session.js";

/** What a player saves and later pastes. `identify` reads it. */
export const credentialOf = (player) => player.token;

/** Whose credential this is, as a player to give to `setPlayer`. */
export async function identify(credential) {
  const token = credential.trim();
  if (!/^[!-~]+$/.test(token)) throw new Error("That is no token: a token has no spaces or special letters.");
  return { ...(await get("/v1/players/me", { token })), token, saved: true };
}

export const markSaved = () => setPlayer({ ...me(), saved: true });

export async function register(name, signal) {
  const player = await post("/v1/players", { name }, { signal });
  signal?.throwIfAborted();
  setPlayer(player);
}

export async function replaceToken(signal) {
  const { token } = await post("/v1/players/me/token", undefined, { signal });
  signal.throwIfAborted(); // The old token goes on working until the new one is first used.
  setPlayer({ ...me(), token, saved: false });
  await get("/v1/players/me");
}

export async function erase(signal) {
  await request("DELETE", "/v1/players/me", { signal });
  setPlayer(null);
}
