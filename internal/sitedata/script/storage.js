/** @typedef {Record<string, string>} Items */

/**
 * Writes the given items, then reads all that the document's origin holds. Items cross
 * as JSON text, which is faster than BiDi's own form and takes any key.
 *
 * @param {string} origin where the document must be: a redirect may have led elsewhere
 * @param {string} given JSON: `{local_storage?: Items, session_storage?: Items}`
 * @returns {string} the same JSON, with `origin`
 */
export default function exchangeStorage(origin, given) {
  if (location.origin !== origin) throw new Error('another origin answered');
  /** @type {{local_storage?: Items, session_storage?: Items}} */
  const items = JSON.parse(given);

  /** @type {(storage: Storage, added?: Items) => Items} */
  const exchange = (storage, added = {}) => {
    for (const [key, value] of Object.entries(added)) storage.setItem(key, value);
    const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
    return Object.fromEntries(keys.map((key) => [key, storage.getItem(key) ?? '']));
  };
  return JSON.stringify({
    origin,
    local_storage: exchange(localStorage, items.local_storage),
    session_storage: exchange(sessionStorage, items.session_storage),
  });
}
