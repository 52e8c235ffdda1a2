// Who started each piece of asynchronous work. Whatever starts during an action is the action's,
// unless the callback that starts it belongs to background work. A document's load is its first action.
import { IDLE } from '../channel.ts';
import { Map, tell } from './natives.ts';

/** A timer, request or the like that is under way. */
export interface Work {
  /** The action that started it, or BACKGROUND. */
  action: number;
  /** Whether the action is waiting for it. */
  holds: boolean;
  /** What it shares with its own repeats, while the document loads. */
  signature: string | undefined;
}

const BACKGROUND = 0;
const LOAD = 1;
/** While a document loads, work that has finished this often and starts again is a poll. */
const POLL_ROUNDS = 2;
/** A callback's promise continuations are taken to end within this many microtasks. */
const CONTINUATION_DEPTH = 200;
/** Bounds what is remembered about a page that is left to itself. */
const MEMORY = 500;
const URL_LENGTH = 500;

let action = LOAD;
let holding = 0;
let backgroundMicrotasks = 0;
let counting = false;
let isBackgroundMessage = (): boolean => false;
let inBackgroundEvent: Work | undefined;
let requestedUrls = '';
let requestCount = 0;
const awaitedUrls = new Map<Work, string>();
const rounds = new Map<string, number>();

export const busy = (): boolean => holding > 0;
export const loading = (): boolean => action === LOAD;
export const requested = (): string => requestedUrls;
export const unanswered = (): string => awaitedUrls.values().next().value ?? '';
export const isOurs = (work: Work): boolean => work.action === action;

export function recogniseBackground(test: () => boolean): void {
  isBackgroundMessage = test;
}

export function begin(): void {
  action++;
  holding = requestCount = 0;
  requestedUrls = '';
  rounds.clear();
  awaitedUrls.clear();
}

/** Records the start of some work. Only short-lived work should hold the action. */
export function start(holds: boolean, sign?: () => string): Work {
  let ours = backgroundMicrotasks === 0 && !inBackgroundEvent && !isBackgroundMessage();
  const signature = ours && loading() ? sign?.() : undefined;
  if (signature && (rounds.get(signature) ?? 0) >= POLL_ROUNDS) ours = false;
  if (ours && holds) holding++;
  return { action: ours ? action : BACKGROUND, holds: ours && holds, signature };
}

/** Stops the action from waiting for the work. */
export function release(work: Work): void {
  if (work.holds && isOurs(work) && --holding === 0) tell(IDLE);
  work.holds = false;
  awaitedUrls.delete(work);
}

/** Makes the work, and whatever it goes on to start, background. */
export function disown(work: Work): void {
  release(work);
  work.action = BACKGROUND;
}

/** Says that the work's callback is about to run, so that what it starts has the same owner. */
export function resume(work: Work): void {
  backgroundMicrotasks = isOurs(work) ? 0 : CONTINUATION_DEPTH;
  if (!counting) void countDown();
}

/**
 * Like resume, for work whose callbacks are event listeners. Microtasks run out between two
 * listeners, so the owner stands until the function that this returns is called.
 */
export function enter(work: Work): () => void {
  const entered = (inBackgroundEvent = isOurs(work) ? undefined : work);
  return () => {
    if (inBackgroundEvent === entered) inBackgroundEvent = undefined;
  };
}

/** The work is done, and its callback is about to run. */
export function finish(work: Work): void {
  if (work.signature && rounds.size < MEMORY) rounds.set(work.signature, (rounds.get(work.signature) ?? 0) + 1);
  release(work);
  resume(work);
}

export function noteRequest(work: Work, url: string): void {
  if (work.holds) awaitedUrls.set(work, url);
  if (requestCount++ < MEMORY) requestedUrls += `${isOurs(work) ? '+' : '-'}${url.slice(0, URL_LENGTH)}\n`;
}

// Nothing marks the end of a task, but a chain of microtasks always ends within it.
async function countDown(): Promise<void> {
  counting = true;
  while (backgroundMicrotasks > 0) {
    // oxlint-disable-next-line no-unnecessary-await -- yields one microtask through no built-in that a page can replace
    await undefined;
    if (backgroundMicrotasks > 0) backgroundMicrotasks--;
  }
  counting = false;
}
