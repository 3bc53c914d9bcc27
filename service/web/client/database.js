// IndexedDB, which has far more room than localStorage, and runs the transactions of all tabs one at a time.

/**
 * A database of one store, which `create(database)` makes on first use. It gives `transact(mode, work)`, which
 * gives the result of the request that `work(store)` returns, once all is committed.
 */
export function objectStore(databaseName, storeName, create, options) {
  let opening;
  const open = () =>
    new Promise((resolve, reject) => {
      const request = indexedDB.open(databaseName, 1);
      request.onupgradeneeded = () => create(request.result);
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  return async (mode, work) => {
    const transaction = (await (opening ??= open())).transaction(storeName, mode, options);
    const request = work(transaction.objectStore(storeName));
    return new Promise((resolve, reject) => {
      transaction.oncomplete = () => resolve(request.result);
      transaction.onabort = () => reject(transaction.error);
    });
  };
}
