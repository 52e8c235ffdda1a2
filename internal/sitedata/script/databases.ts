// Copies IndexedDB databases to text, and back.
import { decode, type Encoded, Encoder, Unsavable, whole } from './values.ts';

type KeyPath = string | string[];

interface Store {
  name: string;
  keyPath: KeyPath | null;
  autoIncrement: boolean;
  indexes: { name: string; keyPath: KeyPath; unique: boolean; multiEntry: boolean }[];
  /** Each is a list of its key and its value. */
  records: Encoded[];
}

interface Database {
  version: number;
  stores: Store[];
}

/** Bounds one database. */
interface Limits {
  size: number;
  records: number;
}

interface Reading {
  name: string;
  /** It is missing if the database is past the limits or could not be read. */
  text?: string;
  too_large?: boolean;
  /** Counts the records that cannot leave the browser. */
  left_out?: number;
}

class TooLarge extends Error {}

function outcome<T>(request: IDBRequest<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}

export async function readDatabases(limits: Limits): Promise<Reading[]> {
  const readings = [];
  for (const { name = '' } of await indexedDB.databases()) {
    const failed = (error: unknown): Reading => ({ name, too_large: error instanceof TooLarge });
    readings.push(await readDatabase(name, limits).catch(failed));
  }
  return readings;
}

async function readDatabase(name: string, limits: Limits): Promise<Reading> {
  const opening = indexedDB.open(name);
  // The page has deleted it since it was listed, and opening must not make it again.
  opening.onupgradeneeded = () => opening.transaction?.abort();
  const connection = await outcome(opening);
  try {
    const copy = new Copy(limits);
    const names = [...connection.objectStoreNames];
    // One transaction sees all stores at the same moment.
    const transaction = names.length > 0 ? connection.transaction(names) : undefined;
    const database: Database = { version: connection.version, stores: [] };
    for (const store of names) database.stores.push(await copy.store(transaction!.objectStore(store)));
    await copy.finish();
    return { name, text: JSON.stringify(database), left_out: copy.leftOut };
  } finally {
    connection.close();
  }
}

/** The copy of one database, which stops at the limits. */
class Copy {
  leftOut = 0;
  readonly #room: Limits;
  readonly #encoders: Encoder[] = [];

  constructor(limits: Limits) {
    this.#room = { ...limits };
  }

  async store(source: IDBObjectStore): Promise<Store> {
    const indexes = [...source.indexNames].map((name) => {
      const { keyPath, unique, multiEntry } = source.index(name);
      return { name, keyPath, unique, multiEntry };
    });
    const { name, keyPath, autoIncrement } = source;
    const store: Store = { name, keyPath, autoIncrement, indexes, records: [] };
    const walking = source.openCursor();
    for (let cursor; (cursor = await outcome(walking)); cursor.continue()) {
      try {
        store.records.push(this.#record(cursor));
      } catch (error) {
        if (!(error instanceof Unsavable)) throw error;
        this.leftOut++;
      }
    }
    return store;
  }

  #record({ key, value }: IDBCursorWithValue): Encoded {
    if (--this.#room.records < 0) throw new TooLarge();
    const encoder = new Encoder();
    const record = encoder.encode([whole(key), whole(value)]);
    this.#room.size -= JSON.stringify(record).length + encoder.pendingSize;
    if (this.#room.size < 0) throw new TooLarge();
    this.#encoders.push(encoder);
    return record;
  }

  async finish(): Promise<void> {
    for (const encoder of this.#encoders) await encoder.finish();
  }
}

/** Makes a database in one transaction, so it is there whole or not at all. */
export async function writeDatabase(name: string, text: string): Promise<void> {
  const { version, stores } = JSON.parse(text) as Database;
  const decoded = await Promise.all(stores.map(({ records }) => Promise.all(records.map((record) => decode(record)))));
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const [place, { name, keyPath, autoIncrement, indexes }] of stores.entries()) {
      const store = opening.result.createObjectStore(name, { keyPath, autoIncrement });
      for (const index of indexes) store.createIndex(index.name, index.keyPath, index);
      for (const [key, value] of decoded[place] as [IDBValidKey, unknown][]) {
        store.put(value, keyPath === null ? key : undefined);
      }
    }
  };
  (await outcome(opening)).close();
}
