// The signed receipts that this browser was given. They live in IndexedDB, which has far more room than
// localStorage and does not share its quota.

import { showError } from "../lib/messages.js";
import { recall, remember } from "./storage.js";

const STORE = "receipts";
let opening;

function database() {
  opening ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("croupier", 1);
    // By signature, so that two receipts that contradict each other are both kept: they are the proof.
    request.onupgradeneeded = () =>
      request.result.createObjectStore(STORE, { keyPath: "signature" }).createIndex("game", "game_id");
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
  return opening;
}

async function transact(mode, work) {
  const transaction = (await database()).transaction(STORE, mode);
  const request = work(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

const spilled = (gameId) => recall(`receipts.${gameId}`) ?? [];

export async function keepReceipt(receipt) {
  try {
    await transact("readwrite", (store) => store.put(receipt));
  } catch {
    if (!remember(`receipts.${receipt.game_id}`, [...spilled(receipt.game_id), receipt])) {
      showError(new Error("This browser cannot store receipts. Download them before you close this tab."));
    }
  }
}

export async function receiptsOf(gameId) {
  const stored = await transact("readonly", (store) => store.index("game").getAll(gameId)).catch(() => []);
  return distinct([...stored, ...spilled(gameId)]).sort((a, b) => a.seq - b.seq);
}

export const distinct = (receipts) => [
  ...new Map(receipts.map((one) => [JSON.stringify(one), one])).values(),
];
