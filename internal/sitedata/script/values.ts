// Turns what IndexedDB can hold into JSON, and back.

/** A value that JSON has stands for itself. Any other is a list that starts with its kind. */
export type Encoded = null | boolean | number | string | Encoded[];

/** Thrown for a value that cannot leave the browser, such as a key that is not extractable. */
export class Unsavable extends Error {}

/** Firefox shows a sandbox only some of an object, unless asked for the page's own view of it. */
export const whole = <T>(value: T): T => (value as { wrappedJSObject?: T } | null)?.wrappedJSObject ?? value;

/** Encodes one value. A transaction cannot wait, so bytes and keys are filled in by `finish`. */
export class Encoder {
  /** The characters that `finish` will add. */
  pendingSize = 0;
  readonly #pending: (() => Promise<unknown>)[] = [];
  readonly #seen = new Map<unknown, number>();

  encode(value: unknown): Encoded {
    if (value === null || typeof value === 'string' || typeof value === 'boolean') return value;
    if (value === undefined) return ['undefined'];
    if (typeof value === 'bigint') return ['bigint', String(value)];
    if (Object.is(value, -0)) return ['number', '-0'];
    if (typeof value === 'number') return Number.isFinite(value) ? value : ['number', String(value)];
    const earlier = this.#seen.get(value);
    if (earlier !== undefined) return ['same', earlier];
    this.#seen.set(value, this.#seen.size);
    return this.#encodeObject(Object.prototype.toString.call(value).slice('[object '.length, -1), value);
  }

  async finish(): Promise<void> {
    for (const fill of this.#pending) await fill();
  }

  #encodeObject(kind: string, value: object): Encoded {
    const each = (items: unknown[]): Encoded => [kind, ...items.map((item) => this.encode(item))];
    switch (kind) {
      case 'Object':
        return each(Object.entries(value).flat());
      case 'Map':
        return each([...(value as Map<unknown, unknown>)].flatMap(([key, item]) => [key, item]));
      case 'Array':
      case 'Set':
        return each([...(value as unknown[])]);
      case 'Date':
        return each([(value as Date).getTime()]);
      case 'RegExp':
        return each([(value as RegExp).source, (value as RegExp).flags]);
      case 'Blob':
      case 'File': {
        const { type, name, lastModified } = value as Partial<File>;
        return this.#withBytes([kind, type ?? '', name ?? '', lastModified ?? 0], value as Blob);
      }
      case 'CryptoKey':
        return this.#encodeKey(value as CryptoKey);
      case 'ArrayBuffer':
        return this.#withBytes([kind], new Blob([value as ArrayBuffer]));
    }
    if (ArrayBuffer.isView(value)) return this.#withBytes(['view', kind], new Blob([value as BlobPart]));
    throw new Unsavable();
  }

  #withBytes(encoded: Encoded[], bytes: Blob): Encoded {
    this.pendingSize += (bytes.size * 4) / 3;
    this.#pending.push(async () => encoded.push(await toBase64(bytes)));
    return encoded;
  }

  #encodeKey(key: CryptoKey): Encoded {
    if (!key.extractable) throw new Unsavable();
    const { name, hash, namedCurve } = key.algorithm as Partial<HmacKeyAlgorithm & EcKeyAlgorithm>;
    const encoded = ['CryptoKey', JSON.stringify([{ name, hash: hash?.name, namedCurve }, [...key.usages]])];
    this.#pending.push(async () => encoded.push(JSON.stringify(await crypto.subtle.exportKey('jwk', key))));
    return encoded;
  }
}

function toBase64(bytes: Blob): Promise<string> {
  const reader = new FileReader();
  reader.readAsDataURL(bytes);
  return new Promise((resolve, reject) => {
    reader.onload = () => resolve(/;base64,([^,]*)$/.exec(reader.result as string)?.[1] ?? '');
    reader.onerror = () => reject(reader.error);
  });
}

const fromBase64 = (text: Encoded | undefined): ArrayBuffer =>
  Uint8Array.from(atob(text as string), (char) => char.charCodeAt(0)).buffer;

/** Decodes one value. `seen` numbers its objects in the order in which an Encoder met them. */
export async function decode(encoded: Encoded, seen: unknown[] = []): Promise<unknown> {
  if (!Array.isArray(encoded)) return encoded;
  const [kind, ...parts] = encoded as [string, ...Encoded[]];
  if (kind === 'undefined') return undefined;
  if (kind === 'bigint') return BigInt(parts[0] as string);
  if (kind === 'number') return Number(parts[0]);
  if (kind === 'same') return seen[parts[0] as number];

  const value = await create(kind, parts, seen);
  seen.push(value);
  if (!['Object', 'Map', 'Array', 'Set'].includes(kind)) return value;
  for (const rest = parts.values(); ;) {
    const { done, value: part } = rest.next();
    if (done) return value;
    const item = await decode(part, seen);
    if (Array.isArray(value)) value.push(item);
    else if (value instanceof Set) value.add(item);
    else if (value instanceof Map) value.set(item, await decode(rest.next().value ?? null, seen));
    else (value as Record<string, unknown>)[item as string] = await decode(rest.next().value ?? null, seen);
  }
}

/** Makes an object, which is still empty if it is a collection. */
async function create(kind: string, parts: Encoded[], seen: unknown[]): Promise<unknown> {
  const [first = '', second = ''] = parts as string[];
  switch (kind) {
    case 'Object':
      return Object.create(null); // so that __proto__ is a key like any other
    case 'Map':
      return new Map();
    case 'Array':
      return [];
    case 'Set':
      return new Set();
    case 'Date':
      return new Date((await decode(first, seen)) as number);
    case 'RegExp':
      return new RegExp(first, second);
    case 'Blob':
      return new Blob([fromBase64(parts[3])], { type: first });
    case 'File':
      return new File([fromBase64(parts[3])], second, { type: first, lastModified: parts[2] as number });
    case 'CryptoKey': {
      const [algorithm, usages] = JSON.parse(first) as [Algorithm, KeyUsage[]];
      return crypto.subtle.importKey('jwk', JSON.parse(second) as JsonWebKey, algorithm, true, usages);
    }
    case 'ArrayBuffer':
      return fromBase64(first);
    case 'view':
      return new globalThis[first as 'Uint8Array'](fromBase64(second));
  }
  throw new Error('an unknown kind of value');
}
