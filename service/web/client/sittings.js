// What this device must remember of a sealed sitting: `{playerId, publicKey, seed, seq, reveal}`.
// `seq` comes with the sitting's receipt, and `reveal` is the one signed write that may open the seal.
// Nothing here is ever forgotten, since a service that could make the page forget a reveal could get a second.

import { objectStore } from "./database.js";
import { me } from "./session.js";

const STORE = "games";
const transact = objectStore("croupier-sittings", STORE, (database) => database.createObjectStore(STORE), {
  durability: "strict",
});

// By either, since the service says what a player's id is, and an account may have two keys.
const isMine = (key) => (sitting) => sitting.playerId === me().id || sitting.publicKey === key.publicKey;

export async function sittingAt(game, key) {
  return (await transact("readonly", (store) => store.get(game.id)))?.find(isMine(key));
}

/**
 * Store what `change(sitting)` gives, and give it back once it is on disk. No other tab comes between the reading
 * and the writing. A sitting that has a reveal never changes again.
 */
export async function changeSitting(game, key, change) {
  let sitting;
  await transact("readwrite", (store) => {
    const reading = store.get(game.id);
    reading.onsuccess = () => {
      const all = reading.result ?? [];
      const old = (sitting = all.find(isMine(key)));
      if (old?.reveal) return;
      sitting = { ...change(old), playerId: me().id, publicKey: key.publicKey };
      store.put([...all.filter((other) => other !== old), sitting], game.id);
    };
    return reading;
  });
  return sitting;
}
