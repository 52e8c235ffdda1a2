// Who started each piece of asynchronous work. Whatever starts during an action is the action's,
// unless the callback that starts it belongs to background work. A document's load is its first action.
import { IDLE } from '../channel.ts';
import { Map, clearTimeout, now, setTimeout, tell } from './natives.ts';
import type { Owner, Witness } from './witness.ts';

/** A timer, request or the like that is under way. */
export interface Work {
  /** The action that started it, or BACKGROUND. */
  action: number;
  /** Whether the action is waiting for it. */
  holds: boolean;
  /** What it shares with its own repeats, while the document loads. */
  signature: string | undefined;
  /** What it requests. */
  url?: string;
}

const BACKGROUND = 0;
const LOAD = 1;
/** While a document loads, work that has finished this often and starts again is a poll. */
const POLL_ROUNDS = 2;
/** A callback's promise continuations are taken to end within this many microtasks. */
const CONTINUATION_DEPTH = 200;
/** Bounds what is remembered about a page that is left to itself. */
const MEMORY = 500;
const HOLD_PATIENCE_MS = 500;
const URL_LENGTH = 500;
/** The last background requests before an action are listed with it, since Go may hear of them during it. */
const RECENT_LENGTH = 4 * URL_LENGTH;

let action = LOAD;
let holding = 0;
/** The owner of the running callback, for so many more microtasks. */
let resumed: Owner = 'unknown';
let microtasksLeft = 0;
let counting = false;
/** The owner of the event whose listeners are running. */
let entered: { owner: Owner; event: Event | undefined } | undefined;
let witness: Witness | undefined;
let witnessed: Owner | undefined;
let requestedUrls = '';
let requestCount = 0;
let failureCount = 0;
let hasRequested = false;
let workers: '' | '~idle\n' | '~asked\n' = '';
let recentUrls = '';
const awaitedUrls = new Map<Work, string>();
const rounds = new Map<string, number>();

export const busy = (): boolean => holding > 0;
export const loading = (): boolean => action === LOAD;
/**
 * One line each: `+URL` for a request of the action's, `!id URL` if it failed, `-URL` for a request of background work,
 * and in a document with workers `~asked` or `~idle`, for whether the action has made one or sent it a message.
 */
export const requested = (): string => requestedUrls + workers;
export const unanswered = (): string => awaitedUrls.values().next().value ?? '';
export const isOurs = (work: Work): boolean => work.action === action;

export function owner(): Owner {
  // A listener can stop an event before it reaches the one that would leave it.
  const ofEvent = entered && entered.event?.eventPhase !== 0 ? entered.owner : 'unknown';
  return resumed === 'background' || ofEvent === 'unknown' ? resumed : ofEvent;
}

/** Whether background work is running, other than a server's message that may answer a request of the action's. */
export function isUnprompted(): boolean {
  // Only a server's message has an origin.
  const fromServer = !!(entered?.event as MessageEvent | undefined)?.origin;
  return owner() === 'background' && !(fromServer && hasRequested);
}

export function admit(newcomer: Witness): void {
  witness = newcomer;
  witness.owner = owner;
  witness.hold = () => {
    const work = start(true);
    const timer = setTimeout(() => release(work), HOLD_PATIENCE_MS);
    return () => (clearTimeout(timer), release(work));
  };
  tellWitness();
}

function tellWitness(): void {
  if (witness && witnessed !== owner()) witness.ownerChanged((witnessed = owner()));
}

export function begin(): void {
  action++;
  holding = requestCount = failureCount = 0;
  requestedUrls = recentUrls.slice(0, recentUrls.lastIndexOf('\n') + 1);
  recentUrls = '';
  hasRequested = false;
  workers &&= '~idle\n';
  tellWitness();
  rounds.clear();
  awaitedUrls.clear();
}

/** Records the start of some work. Only short-lived work should hold the action. */
export function start(holds: boolean, sign?: () => string): Work {
  let ours = owner() !== 'background';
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
  // Only a witness tells the action's work from that of nobody known.
  resumed = isOurs(work) ? (witness ? 'action' : 'unknown') : 'background';
  microtasksLeft = resumed === 'unknown' ? 0 : CONTINUATION_DEPTH;
  tellWitness();
  if (!counting) void countDown();
}

/**
 * Like resume, for work whose callbacks are event listeners. Microtasks run out between two
 * listeners, so the owner stands until the function that this returns is called.
 */
export function enter(ours: boolean, event?: Event): () => void {
  const entry = (entered = { owner: ours ? 'action' : 'background', event });
  tellWitness();
  return () => {
    if (entered === entry) entered = undefined;
    tellWitness();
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
  work.url = url.slice(0, URL_LENGTH);
  if (isOurs(work)) hasRequested = true;
  else recentUrls = `-${work.url}\n${recentUrls}`.slice(0, RECENT_LENGTH);
  if (requestCount++ < MEMORY) requestedUrls += `${isOurs(work) ? '+' : '-'}${work.url}\n`;
}

export function noteFailure(work: Work): void {
  if (work.url && isOurs(work) && failureCount++ < MEMORY) requestedUrls += `!${now()}/${failureCount} ${work.url}\n`;
}

/** The work has made a worker, or sent it a message. */
export function noteWorker(work: Work): void {
  if (isOurs(work)) workers = '~asked\n';
  else workers ||= '~idle\n';
}

// Nothing marks the end of a task, but a chain of microtasks always ends within it.
async function countDown(): Promise<void> {
  counting = true;
  while (microtasksLeft > 0) {
    // oxlint-disable-next-line no-unnecessary-await -- yields one microtask through no built-in that a page can replace
    await undefined;
    if (microtasksLeft > 0) microtasksLeft--;
  }
  counting = false;
  resumed = 'unknown';
  tellWitness();
}
