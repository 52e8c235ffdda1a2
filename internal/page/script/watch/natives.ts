// The built-ins that the watch needs, taken before the page can replace them.

export const {
  CustomEvent,
  EventSource,
  Map,
  MessagePort,
  Request,
  WebSocket,
  MutationObserver,
  String,
  URL,
  setTimeout,
} = globalThis;
export const { apply } = Reflect;
export const now = performance.now.bind(performance);

const { addEventListener, dispatchEvent } = EventTarget.prototype;
const getEvent = Object.getOwnPropertyDescriptor(window, 'event')?.get;
const { then } = Promise.prototype;

/** The event whose listener, or a continuation of it, is running. */
export const currentEvent = (): Event | undefined => getEvent && apply(getEvent, window, []);

export function listen(
  target: EventTarget,
  type: string,
  listener: (event: Event) => void,
  options?: AddEventListenerOptions,
): void {
  apply(addEventListener, target, [type, listener, options]);
}

/** Dispatches an event at the window, and says whether nobody cancelled it. */
export function tell(type: string, detail = ''): boolean {
  return apply(dispatchEvent, window, [new CustomEvent(type, { detail, cancelable: true })]);
}

/**
 * A promise that ends as the given one does, right after `callback`. The page must be handed this
 * one: the given one now counts as handled, and its rejection would go unreported.
 */
export function after(promise: unknown, callback: () => void): unknown {
  return apply(then, promise, [
    (value: unknown) => (callback(), value),
    (reason: unknown) => {
      callback();
      throw reason;
    },
  ]);
}

/** What runs in place of a method. `proceed` calls the real one with `args`, which may be changed first. */
type Around<Self> = (proceed: () => unknown, args: unknown[], self: Self) => unknown;

/** Wraps those of the methods that exist. A proxy keeps a method's name and length, and still reads as native code. */
export function wrap<Self extends object>(owner: Self | undefined, names: string[], around: Around<Self>): void {
  const methods = owner as Record<string, unknown> | undefined;
  for (const name of names) {
    const method = methods?.[name];
    if (!methods || typeof method !== 'function') continue;
    methods[name] = new Proxy(method, {
      apply: (target, self: Self, args: unknown[]) => around(() => apply(target, self, args), args, self),
    });
  }
}
