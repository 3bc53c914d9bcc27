// Getting, changing and leaving an account.

import { get, getAll, post, request } from "./api.js";
import { resign } from "./commands.js";
import { ensureSecret, keyIn, mySeat } from "./keys.js";
import { withoutNews } from "./news.js";
import { addSecrets, credentialOf, forgetSecrets, readCredential, secretsOf } from "./secrets.js";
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

export async function rename(name, signal) {
  const renamed = await request("PATCH", "/v1/players/me", { body: { name }, signal });
  setPlayer({ ...me(), name: renamed.name });
}

/** Another device, or the operator, may have renamed the player. */
export async function refreshName() {
  const { id, name } = await get("/v1/players/me");
  if (me()?.id === id && me().name !== name) setPlayer({ ...me(), name });
}

export const listDevices = async () => (await get("/v1/players/me/tokens")).items;

/** It gives the new device's credential, with which both devices sign by one key. */
export async function addDevice(label, signal) {
  const { token } = await post("/v1/players/me/tokens", { label }, { signal });
  ensureSecret();
  return credentialOf(me(), token);
}

export const removeDevice = ({ id }, signal) => request("DELETE", `/v1/players/me/tokens/${id}`, { signal });

/** The service may not act for a seat that signs, so the others would wait for its clock three times. */
async function resignSigningSeats(signal) {
  for (const game of await getAll("/v1/games", { mine: true, status: "playing", limit: 100 }, { signal })) {
    if (mySeat(game)?.resigned || !(await keyIn(game).catch(() => null))) continue;
    await resign(game, signal).catch((error) => {
      if (error.status !== 409 || error.code === "stale_signature") throw error; // Otherwise it has just ended.
    });
  }
}

export async function erase(signal) {
  await resignSigningSeats(signal).catch((error) => {
    if (error.code !== "banned") throw error;
  });
  await withoutNews(async () => {
    await request("DELETE", "/v1/players/me", { signal });
    signOut();
  });
}
