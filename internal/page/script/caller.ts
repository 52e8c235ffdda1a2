// The entry point of the wrapper around a caller's script. It runs in the page's own realm, whose
// JSON and toJSON methods an old library may have replaced, so it writes JSON by itself.
import { SCRIPT } from './channel.ts';

/** Go declares this around the bundle: the script as a function, its arguments and the most characters to return. */
declare const job: {
  script: (...args: unknown[]) => unknown;
  args: unknown[];
  limit: number;
  /** The detail of SCRIPT, unless the sandbox has been told already. */ start: string;
  result?: unknown;
};

const DEPTH = 64;
const tagOf = (value: unknown): string => Object.prototype.toString.call(value).slice(8, -1);

function quote(text: string): string {
  const escape = (c: string): string =>
    c === '\n' ? '\\n' : c === '"' || c === '\\' ? '\\' + c : '\\u' + c.charCodeAt(0).toString(16).padStart(4, '0');
  return `"${text.toWellFormed().replace(/["\\\p{Cc}]/gu, escape)}"`;
}

function stringify(root: unknown): string {
  let json = '';
  const ancestors: unknown[] = [];

  function write(value: unknown): void {
    if (typeof value === 'string') json += quote(value.slice(0, job.limit + 1));
    else if (typeof value === 'boolean' || (typeof value === 'number' && isFinite(value))) json += value;
    else if (typeof value === 'bigint') json += `"${value}"`;
    else if (typeof value !== 'object' || !value) json += 'null';
    else if (ancestors.includes(value) || ancestors.length > DEPTH) json += '"[circular]"';
    else {
      ancestors.push(value);
      writeObject(value);
      ancestors.pop();
    }
  }

  function writeObject(value: object): void {
    const tag = tagOf(value);
    if (tag === 'Window') return write('[window]');
    if (value instanceof Element) return write(`<${value.localName}${value.id ? ` id="${value.id}"` : ''}>`);
    if (value instanceof Node) return write(value.nodeValue ?? value.nodeName);
    if (value instanceof Error || tag === 'RegExp') return write(`${value as Error}`);
    if (tag === 'Map') return writeObject(Object.fromEntries(value as Map<string, unknown>));
    if (tag !== 'Array' && 'toJSON' in value && typeof value.toJSON === 'function') return write(value.toJSON());
    let separator = '';
    const isList = Symbol.iterator in value;
    json += isList ? '[' : '{';
    for (const item of isList ? (value as Iterable<unknown>) : Object.keys(value)) {
      if (json.length > job.limit) break;
      const member = isList ? item : value[item as never];
      if (!isList && (member === undefined || typeof member === 'function')) continue;
      json += separator + (isList ? '' : quote(item as string) + ':');
      separator = ',';
      write(member);
    }
    json += isList ? ']' : '}';
  }

  write(root);
  return json;
}

function announce(start: string): boolean {
  try {
    return !window.dispatchEvent(new CustomEvent(SCRIPT, { detail: start, cancelable: true }));
  } catch {
    return false;
  }
}

job.result = (async () => {
  if (job.start && !announce(job.start)) return '?';
  try {
    const value = await job.script.apply(window, job.args);
    return value === undefined ? '' : stringify(value);
  } catch (error) {
    // No JSON starts like this. The text is made whole because ChromeDriver drops a reply with half a surrogate pair.
    return `!${error instanceof Error || typeof error === 'string' ? error : stringify(error)}`.toWellFormed();
  }
})();
