// What package sitedata asks of a document. Arguments and answers cross as JSON text, which is faster than BiDi's own
// form and takes any key.
import { readDatabases, writeDatabase } from './databases.ts';

type Items = Record<string, string>;

interface OriginStorage {
  local_storage?: Items;
  session_storage?: Items;
  indexed_db?: Items;
}

function itemsOf(storage: Storage): Items {
  const keys = Array.from({ length: storage.length }, (_, index) => storage.key(index) ?? '');
  return Object.fromEntries(keys.map((key) => [key, storage.getItem(key) ?? '']));
}

const readStorage = (): OriginStorage => ({
  local_storage: itemsOf(localStorage),
  session_storage: itemsOf(sessionStorage),
});

async function write({ local_storage = {}, session_storage = {}, indexed_db = {} }: OriginStorage): Promise<void> {
  for (const [key, value] of Object.entries(local_storage)) localStorage.setItem(key, value);
  for (const [key, value] of Object.entries(session_storage)) sessionStorage.setItem(key, value);
  for (const [name, text] of Object.entries(indexed_db)) await writeDatabase(name, text);
}

/** Names the kinds of storage that the origin uses and no save takes. */
async function otherStorage(): Promise<string[]> {
  if (!isSecureContext) return [];
  const uses = {
    'service worker': async () => (await navigator.serviceWorker.getRegistrations()).length > 0,
    'Cache Storage': async () => (await caches.keys()).length > 0,
    'private file system': async () => !(await (await navigator.storage.getDirectory()).keys().next()).done,
  };
  const used = [];
  // What the browser denies us, it denies the page too.
  for (const [kind, isUsed] of Object.entries(uses)) if (await isUsed().catch(() => false)) used.push(kind);
  return used;
}

/** Leaves for a blank page, and leaves no entry in the tab's history to go back to. */
const leave = (): void => location.replace('about:blank');

const commands = { readStorage, readDatabases, otherStorage, write, leave };

/** Runs a command, if the document is of the origin: a redirect may have led elsewhere. */
export async function run(command: keyof typeof commands, origin: string, argument: string): Promise<string> {
  if (location.origin !== origin) throw new Error('another origin answered');
  return JSON.stringify((await commands[command](JSON.parse(argument) as never)) ?? null);
}
