// Chrome's BiDi reports a logged Error without its message. It drops an entry that has more or fewer
// format specifiers than values, or half an emoji, and then at times the reply that follows too.
// This gets them all through. While the page's code is on the stack, it looks inside no object but
// an Error, and uses no built-in that the page can have replaced.
const { apply } = Reflect;
const { isError } = Error;
const { includes, isWellFormed, toWellFormed } = String.prototype;
const { unshift } = Array.prototype;
const { preventDefault } = Event.prototype;
const { error: logError } = console;

/** The levels of an object that package capture shows. */
const DEPTH = 3;

const whole = (text: string): string => apply(toWellFormed, text, []);
const has = (text: string, part: string): boolean => apply(includes, text, [part]);
const headline = ({ name, message }: Error): string => whole(`${name}: ${message}`);

function withStack(error: Error): string {
  const { stack } = error;
  return typeof stack === 'string' && has(stack, error.message) ? whole(stack) : headline(error);
}

/** What the console is given in place of a value. */
function standIn(value: unknown): unknown {
  if (typeof value === 'string') return whole(value);
  if (typeof value !== 'object' || value === null) return value;
  try {
    if (isError(value)) return withStack(value);
  } catch {
    return value;
  }
  // Chrome reads this in a task of its own, where a framework cannot take the reads for its dependencies.
  return {
    get browserflowValue(): unknown {
      return copy(value, 0, new Map());
    },
  };
}

/** Copies as much of a value as is shown, with every text whole. */
function copy(value: unknown, depth: number, copies: Map<object, object>): unknown {
  if (typeof value === 'string') return whole(value);
  if (typeof value !== 'object' || value === null) return value;
  try {
    if (isError(value)) return { browserflowError: headline(value) };
    // A server that was killed has left its own copy of this script in the browser.
    if ('browserflowValue' in value) return value.browserflowValue;
    return copies.get(value) ?? copyMembers(value, depth, copies);
  } catch {
    return {};
  }
}

function copyMembers(value: object, depth: number, copies: Map<object, object>): object {
  const member = (inner: unknown): unknown => copy(inner, depth + 1, copies);
  const filled = <T extends object>(empty: T, fill: (made: T) => void): T => {
    if (depth >= DEPTH) return empty;
    copies.set(value, empty);
    fill(empty);
    return empty;
  };
  if (Array.isArray(value)) return filled<unknown[]>([], (made) => value.forEach((item) => made.push(member(item))));
  if (value instanceof Set) return filled(new Set(), (made) => value.forEach((item) => made.add(member(item))));
  if (value instanceof Map)
    return filled(new Map(), (made) => value.forEach((item, key) => made.set(member(key), member(item))));
  if (Object.prototype.toString.call(value) !== '[object Object]') return value;
  return filled(Object.create(null) as Record<string, unknown>, (made) => {
    for (const [key, item] of Object.entries(value)) made[whole(key)] = member(item);
  });
}

const methods = [
  'log',
  'info',
  'warn',
  'error',
  'debug',
  'trace',
  'assert',
  'dir',
  'table',
  'group',
  'groupCollapsed',
] as const;
for (const method of methods) {
  const handler: ProxyHandler<(typeof console)[typeof method]> = {
    apply(log, self: unknown, values: unknown[]): unknown {
      const first = method === 'assert' ? 1 : 0;
      if (first && values[0]) return undefined;
      for (let at = first; at < values.length; at++) values[at] = standIn(values[at]);
      const format = values[first];
      // An empty first argument stops Chrome from formatting. Package capture does that instead.
      if (typeof format === 'string' && has(format, '%')) {
        apply(unshift, values, [values[0]]);
        values[first] = '';
      }
      return apply(log, self, values);
    },
  };
  // A trap that the handler lacks would be looked for on Object.prototype.
  console[method] = new Proxy(console[method], Object.setPrototypeOf(handler, null) as typeof handler);
}

/** Logs an uncaught error in place of Chrome, if Chrome's own report of it would be dropped. */
function rescue(event: Event, thrown: unknown): void {
  if (!event.isTrusted || event.defaultPrevented) return;
  try {
    const text = isError(thrown) ? `${thrown.message}` : thrown;
    if (typeof text !== 'string' || apply(isWellFormed, text, [])) return;
    apply(logError, undefined, ['', 'browserflow:uncaught', standIn(thrown)]);
    apply(preventDefault, event, []);
  } catch {
    // The error's own getter threw, and Chrome reports it as it can.
  }
}

addEventListener('error', (event) => rescue(event, event.error));
addEventListener('unhandledrejection', (event) => rescue(event, event.reason));
