// The entry point of the wrapper around a caller's script. It runs in the page's own realm, whose
// globals and toJSON methods an old library may have replaced, so it writes JSON by itself.
import { SCRIPT, SCRIPT_END } from './channel.ts';

/** Go declares this around the bundle: the script as a function, its arguments and the most characters to return. */
declare const job: {
  script: (...args: unknown[]) => unknown;
  args: unknown[];
  limit: number;
  /** The detail of SCRIPT, unless the sandbox has been told already. */ start: string;
  result?: unknown;
};

const DEPTH = 64;
const { hasOwnProperty, toString } = {} as object;
const tagOf = (value: unknown): string => toString.call(value).slice(8, -1);

function quote(text: string): string {
  const escape = (c: string): string =>
    c === '\n' ? '\\n' : c === '"' || c === '\\' ? '\\' + c : '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0');
  return `"${text.toWellFormed().replace(/["\\\p{Cc}]/gu, escape)}"`;
}

const isError = (value: unknown): boolean => /^(Error|DOMException)$/.test(tagOf(value));

/** The objects that a value is inside of, innermost first. */
type Path = { object: object; outer: Path; depth: number } | undefined;

function stringify(root: unknown): string {
  let json = '';

  function write(value: unknown, path: Path): void {
    if (typeof value === 'string') json += quote(value.slice(0, job.limit + 1));
    else if (typeof value === 'boolean' || (typeof value === 'number' && isFinite(value))) json += value;
    else if (typeof value === 'bigint') json += `"${value}"`;
    else if (typeof value !== 'object' || !value) json += 'null';
    else if (isCircular(value, path)) json += '"[circular]"';
    else writeObject(value, { object: value, outer: path, depth: (path?.depth ?? 0) + 1 });
  }

  function writeObject(value: object, path: Path): void {
    const tag = tagOf(value);
    if (tag === 'Window') return write('[window]', path);
    if (isError(value) || tag === 'RegExp') return write(`${value as Error}`, path);
    if (tag !== 'Object' && 'nodeName' in value) return write(nameNode(value as Element), path);
    // One that every object inherits is an old library's, as an array's is.
    const { toJSON } = value as { toJSON?: unknown };
    const isOwn = tag !== 'Array' && toJSON !== ({} as { toJSON?: unknown }).toJSON;
    if (isOwn && typeof toJSON === 'function') return write(toJSON.call(value), path);
    const isList = /(Array|List|Collection|Set|Arguments|Iterator)$/.test(tag);
    let separator = '';
    const member = (key: unknown, item: unknown): void => {
      if (json.length > job.limit || (!isList && (item === undefined || typeof item === 'function'))) return;
      json += separator + (isList ? '' : quote(`${key as string}`) + ':');
      separator = ',';
      write(item, path);
    };
    json += isList ? '[' : '{';
    if (isList) for (const item of value as unknown[]) member('', item);
    else if (tag === 'Map') for (const [key, item] of value as Map<unknown, unknown>) member(key, item);
    else
      for (const key in value)
        if (tag !== 'Object' || hasOwnProperty.call(value, key)) member(key, value[key as never]);
    json += isList ? ']' : '}';
  }

  write(root, undefined);
  return json;
}

const isCircular = (value: object, path: Path): boolean =>
  path !== undefined && (path.depth > DEPTH || path.object === value || isCircular(value, path.outer));

const nameNode = ({ localName, id, nodeValue, nodeName }: Element): string =>
  localName ? `<${localName}${id ? ` id="${id}"` : ''}>` : (nodeValue ?? nodeName);

function announce(type: string): boolean {
  try {
    return !window.dispatchEvent(new CustomEvent(type, { detail: job.start, cancelable: true }));
  } catch {
    return false;
  }
}

job.result = (async () => {
  if (job.start && !announce(SCRIPT)) return '?';
  try {
    const value = await job.script.apply(window, job.args);
    const text = value === undefined ? '' : stringify(value);
    if (job.start) announce(SCRIPT_END);
    return text;
  } catch (error) {
    // No JSON starts like this. The text is made whole because ChromeDriver drops a reply with half a surrogate pair.
    return `!${isError(error) || typeof error === 'string' ? error : stringify(error)}`.toWellFormed();
  }
})();
