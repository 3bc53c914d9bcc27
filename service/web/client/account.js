// Getting, changing and leaving an account.

import { get, post, request } from "./api.js";
import { addSecrets, forgetSecrets, readCredential, secretsOf } from "./secrets.js";
import { me, setPlayer } from "./session.js";

const LONGEST_TOKEN = 100;

/** Whose credential this is, for `signIn`. Only its token is sent. */
export async function identify(credential) {
  const { token, secrets } = readCredential(credential);
  if (!/^[!-~]+$/.test(token)) throw new Error("That is no token: a token has no spaces or special letters.");
  // A token that has lost its separator would take the secret with it.
  if (token.length > LONGEST_TOKEN || !secrets.every((secret) => /^[0-9a-f]{64}$/.test(secret)))
    throw new Error("That token is damaged or cut short. Copy all of it again.");
  return { ...(await get("/v1/players/me", { token })), token, secrets };
}

export function signIn({ secrets, ...player }) {
  if (me() && me().id !== player.id) forgetSecrets(me());
  addSecrets(player, secrets);
  setPlayer({ ...player, saved: secretsOf(player).every((secret) => secrets.includes(secret)) });
}

/** A token that merely stops working leaves the secret here, to sign again once the player is back. */
export function signOut() {
  if (me()) forgetSecrets(me());
  setPlayer(null);
}

export const markSaved = () => setPlayer({ ...me(), saved: true });

export async function register(name, signal) {
  const player = await post("/v1/players", { name }, { signal });
  signal?.throwIfAborted();
  addSecrets(player);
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
  signOut();
}
