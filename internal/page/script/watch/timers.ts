// Timers and frame callbacks.
import { Map, MutationObserver, String, apply, now, setTimeout, wrap } from './natives.ts';
import { type Work, disown, finish, isOurs, loading, release, resume, start } from './work.ts';

/** The longest timer that an action waits for. */
const SHORT_MS = 500;
/** A hidden frame gets no frames, so a frame callback holds an action for no longer than this. */
const FRAME_PATIENCE_MS = 300;
/** Frame callbacks that have changed nothing this often in a row are only keeping watch. */
const IDLE_FRAMES = 4;
/** An interval this slow that changes only attributes is a blinking caret or the like. */
const BLINK_MS = 400;
const LATELY_MS = 120;

const timers = new Map<unknown, Work>();
const frames = new Map<unknown, Work>();
let lastRun = -Infinity;

/** Capture finds this name, which minifying keeps, in the stack of what a background timer logs. */
const marked = {
  browserflowBackground(callback: () => unknown, self: unknown, given: unknown[]): unknown {
    return apply(callback, self, given);
  },
};

export const restless = (): boolean => frames.size > 0 || now() - lastRun < LATELY_MS;

export function watchTimers(): void {
  wrap(window, ['setTimeout'], (proceed, args) => {
    const [callback, delay] = args;
    if (typeof callback !== 'function') return proceed();
    const work = start(isShort(delay), () => signature(callback, delay));
    return schedule(timers, work, proceed, args, (id) => (timers.delete(id), finish(work)));
  });

  // An interval holds an action for as long as each tick changes the page.
  wrap(window, ['setInterval'], (proceed, args) => {
    if (typeof args[0] !== 'function') return proceed();
    const work = start(isShort(args[1]));
    if (loading()) disown(work);
    let changed: (() => boolean) | undefined;
    return schedule(timers, work, proceed, args, () => {
      if (work.holds && changed?.() === false) disown(work);
      if (work.holds) changed = noticeChange();
      if (work.holds && +(args[1] as number) >= BLINK_MS) disownIfBlinking(work);
      resume(work);
    });
  });

  let changed: (() => boolean) | undefined;
  let lastFrame: unknown;
  let idleFrames = 0;
  wrap(window, ['requestAnimationFrame'], (proceed, args) => {
    const [callback] = args;
    if (typeof callback !== 'function') return proceed();
    const work = start(true, () => signature(callback, 'frame'));
    if (work.holds && idleFrames >= IDLE_FRAMES) disown(work);
    if (work.holds) setTimeout(() => release(work), FRAME_PATIENCE_MS);
    return schedule(frames, work, proceed, args, (id, [time]) => {
      frames.delete(id);
      if (work.holds && time !== lastFrame) {
        lastFrame = time;
        idleFrames = changed?.() === false ? idleFrames + 1 : 0;
        changed = noticeChange();
      }
      finish(work);
      if (idleFrames >= IDLE_FRAMES) setTimeout(() => (idleFrames = 0));
    });
  });

  wrap(window, ['clearTimeout', 'clearInterval'], (proceed, [id]) => (cancel(timers, id), proceed()));
  wrap(window, ['cancelAnimationFrame'], (proceed, [id]) => (cancel(frames, id), proceed()));
}

function disownIfBlinking(work: Work): void {
  const restyled = noticeChange({ attributes: true });
  const rewritten = noticeChange({ childList: true, characterData: true });
  setTimeout(() => {
    const [looks, content] = [restyled(), rewritten()];
    if (looks && !content) disown(work);
  });
}

function schedule(
  table: Map<unknown, Work>,
  work: Work,
  proceed: () => unknown,
  args: unknown[],
  before: (id: unknown, given: unknown[]) => void,
): unknown {
  const callback = args[0] as () => unknown;
  args[0] = function (this: unknown, ...given: unknown[]): unknown {
    lastRun = now();
    before(id, given);
    return isOurs(work) ? apply(callback, this, given) : marked.browserflowBackground(callback, this, given);
  };
  const id = proceed();
  table.set(id, work);
  return id;
}

function cancel(table: Map<unknown, Work>, id: unknown): void {
  const key = typeof id === 'string' ? +id : id;
  const work = table.get(key);
  table.delete(key);
  if (work) release(work);
}

function isShort(delay: unknown): boolean {
  return !(+(delay as number) > SHORT_MS);
}

function signature(callback: unknown, delay: unknown): string {
  return String(delay) + String(callback).slice(0, 200);
}

/** Returns a function that says, once, whether the document has changed since now. */
function noticeChange(
  kinds: MutationObserverInit = { childList: true, attributes: true, characterData: true },
): () => boolean {
  let changed = false;
  const observer = new MutationObserver(() => {
    changed = true;
    observer.disconnect();
  });
  observer.observe(document, { subtree: true, ...kinds });
  return () => {
    observer.disconnect();
    return changed;
  };
}
