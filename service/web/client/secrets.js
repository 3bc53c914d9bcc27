// The secret from which a player's signing key derives. It is never sent.
// An account has a second one only if a device sat down with the token alone, and was later given the first.

import { randomHex } from "../lib/crypto.js";
import { forget, recall, remember } from "./storage.js";

const SEPARATOR = "~";

/** The first signs for new seats. */
export const secretsOf = (player) => recall(`secrets.${player.id}`) ?? [];

export function addSecrets(player, secrets = [randomHex(32)]) {
  if (secrets.length) remember(`secrets.${player.id}`, [...new Set([...secrets, ...secretsOf(player)])]);
}

export const forgetSecrets = (player) => forget(`secrets.${player.id}`);

/** What a player saves and later pastes: a token, then the secrets. */
export const credentialOf = (player, token = player.token) => [token, ...secretsOf(player)].join(SEPARATOR);

export function readCredential(credential) {
  const [token, ...secrets] = credential.trim().split(SEPARATOR);
  return { token, secrets };
}
