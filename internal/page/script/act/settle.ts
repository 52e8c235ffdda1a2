// Waits for what an action started in this document, and says what changed.
import { IDLE } from '../channel.ts';
import { outlineStart, takeChanges, watchChanges } from '../read/index.ts';
import { arrivingScripts, runningImport, watchScripts } from './arrivals.ts';
import { dropGuard } from './guard.ts';
import { Problem } from './problem.ts';
import { animates, scrolledSince } from './reach.ts';
import { validityComplaint, watchValidity } from './validity.ts';
import { askWatch, eventInTime, inTime, nextFrame, nextTask } from './wait.ts';

/** Marks the start of an action. */
export interface Start {
  /** Names the report that the action's changes go into. */
  report: number;
  /** The report already holds the changes of earlier steps. */
  continued: boolean;
}

export interface Settle {
  report: number;
  budgetMs: number;
  loadBudgetMs: number;
  /** How much to say about changes. With 0 they are held for later. */
  maxChars: number;
  /** Something is known to be on its way that only a frame will show. */
  frame: boolean;
  /** Code has come that may not have run yet. */
  code?: boolean;
  /** What to read back once the page is at rest. */
  reads?: 'fields' | 'checked';
}

const SHORT_MS = 500;
const REVEALING_PROPERTIES = /^(opacity|visibility|display|(max)?height|gridTemplateRows)$/i;

let report: number | undefined;
/** Kept until the next report, since a reply is lost when a dialog interrupts its call. */
let changed = { lines: [] as string[], more: 0 };
let began: number | undefined;
let actions = 0;
let restedAt = 0;
let actedOn: Element | undefined;
let mutated = false;
let scripted = false;
let refreshAnnounced = false;
let leaving: NavigateEvent | undefined;
let opening: Event | undefined;
let observer: MutationObserver | undefined;

export function begin(start: Start | undefined): void {
  if (!start) return;
  actions++;
  if (!start.continued) {
    report = start.report;
    changed = { lines: [], more: 0 };
    watchChanges();
  }
  began = performance.now();
  actedOn = leaving = opening = undefined;
  mutated = scripted = false;
  dropGuard();
  watchValidity();
  watchScripts();
  askWatch('begin');
  for (const type of ['click', 'submit']) window.addEventListener(type, noteOpening, true);
  observer ??= new MutationObserver(() => ((mutated = true), observer?.disconnect()));
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** Gives a check that fails once a later action has begun: nobody waits for this command by then, and it must not take that one's news. */
export function whileCurrent(): () => void {
  const mine = actions;
  return () => {
    if (actions !== mine) throw new Problem('not_found');
  };
}

export function listenForNavigation(): void {
  window.navigation?.addEventListener('navigate', noteNavigation);
}

/** A script that changes nothing, as most do, needs no frame. */
export function noteScripted(): void {
  scripted = true;
}

export function noteActedOn(element: Element): void {
  actedOn = element;
}

function noteNavigation(event: NavigateEvent): void {
  const { sameDocument, url } = event.destination;
  if (event.downloadRequest !== null || (!sameDocument && /^https?:/.test(url))) leaving = event;
}

function noteOpening(event: Event): void {
  const tag = event.type === 'submit' ? 'form' : 'a[href]';
  const opener = event.composedPath().find((at) => at instanceof Element && at.matches(tag)) as Element | undefined;
  if (!opener || (opener instanceof HTMLAnchorElement && !opener.protocol.startsWith('http'))) return;
  const target = opener.getAttribute('target') ?? document.querySelector('base')?.target;
  const held = event instanceof MouseEvent && (event.ctrlKey || event.metaKey || event.shiftKey);
  if (target === '_blank' || held) opening = event;
}

/** Says once that a tab is about to open, which the browser may not have told Go yet. */
function takeOpening(): string | undefined {
  const event = opening;
  opening = undefined;
  return event?.defaultPrevented === false ? 'page' : askWatch('opened');
}

export async function workDone(budgetMs: number): Promise<void> {
  const deadline = performance.now() + budgetMs;
  while (askWatch('busy') === 'yes' && (await eventInTime(deadline - performance.now(), IDLE))) await nextTask();
}

/** Says once that the document is about to be replaced, which the browser may not have told Go yet. */
function takeLeaving(): boolean {
  const event = leaving;
  leaving = undefined;
  return event !== undefined && !event.defaultPrevented && !window.navigation.transition;
}

/** Says once that the document is a redirect by `<meta http-equiv=refresh>`. */
function takeRefresh(): boolean {
  const refresh = document.querySelector<HTMLMetaElement>('meta[http-equiv=refresh i]');
  if (refreshAnnounced || !refresh || !/^\s*0\s*[;,]/.test(refresh.content)) return false;
  return (refreshAnnounced = true);
}

export async function comeToRest(request: Settle): Promise<object> {
  const requireCurrent = whileCurrent();
  const loaded =
    began !== undefined || document.readyState === 'complete' || (await eventInTime(request.loadBudgetMs, 'load'));
  const outcome = loaded ? await quiet(request, requireCurrent) : 'busy';
  requireCurrent();
  restedAt = performance.now();
  if (outcome === 'leaving' || takeRefresh()) return { leaving: true, requested: askWatch('requested') };
  return {
    pending: outcome === 'busy' ? pendingWork(loaded) : undefined,
    opening: takeOpening(),
    invalid: validityComplaint(),
    requested: askWatch('requested'),
    ...changes(request),
  };
}

function pendingWork(loaded: boolean): string {
  if (!loaded) return 'the loading of the page';
  const url = askWatch('unanswered');
  // A query may hold what was typed.
  return url ? `a request to ${url.replace(/\?.*/, '')}` : 'timers, animation or a stream in the page';
}

async function quiet(
  { budgetMs, frame, code }: Settle,
  requireCurrent: () => void,
): Promise<'quiet' | 'busy' | 'leaving'> {
  const deadline = performance.now() + budgetMs;
  const left = (): number => deadline - performance.now();
  const awaited = new Set<Animation>();
  let drawnAt: number | undefined;
  let awaitsScripts = began !== undefined;
  const running = code && began !== undefined && runningImport(began, restedAt);
  if (running) await inTime(budgetMs / 4, running);
  for (;;) {
    await nextTask();
    requireCurrent();
    if (takeLeaving()) return 'leaving';
    if (askWatch('busy') === 'yes') {
      if (left() <= 0 || !(await eventInTime(left(), IDLE))) return 'busy';
      drawnAt = undefined;
    } else if (drawnAt === undefined ? frame || needsFrame() : scrolledSince(drawnAt) && left() > 0) {
      drawnAt = performance.now();
      await nextFrame();
    } else {
      const scripts = awaitsScripts && arrivingScripts();
      if (scripts) {
        // Go knows by then whether one is really on its way.
        awaitsScripts = await inTime(Math.min(left(), budgetMs / 4), scripts);
        continue;
      }
      const animations = revealing().filter((animation) => !awaited.has(animation));
      if (!animations.length || left() <= 0) return 'quiet';
      for (const animation of animations) awaited.add(animation);
      await inTime(left(), Promise.allSettled(animations.map(({ finished }) => finished)));
    }
  }
}

/** Whether anything can still happen that the watch does not see coming. */
function needsFrame(): boolean {
  if (scripted && !mutated) return false;
  if (askWatch('observing') !== 'no') return true;
  if (began === undefined) return false;
  const mayImport = (script: HTMLScriptElement): boolean => script.src !== '' || script.text.includes('import');
  // A request that the action made was its answer, and has been waited for.
  const unanswered = actedOn !== undefined && !mutated && !/^\+/m.test(askWatch('requested') ?? '');
  return unanswered || scrolledSince(began) || [...document.scripts].some(mayImport);
}

/** The short animations that the action started and that show or hide content. */
function revealing(): Animation[] {
  const since = began;
  if (since === undefined) return [];
  return document.getAnimations().filter((animation) => {
    const effect = animation.effect as KeyframeEffect | null;
    const isNew = animation.pending || Number(animation.startTime) >= since - 20;
    if (!effect?.target || effect.pseudoElement || effect.target === actedOn || !isNew) return false;
    const isShort = animation.playState === 'running' && Number(effect.getComputedTiming().endTime) <= SHORT_MS;
    const reveals = animation instanceof CSSAnimation || animates(animation, REVEALING_PROPERTIES);
    return isShort && reveals && effect.target.textContent.trim() !== '';
  });
}

/** What changed since the report began or, in a document newer than that, the start of its outline. */
export function changes(request: Pick<Settle, 'report' | 'maxChars'>): object {
  if (!request.maxChars) return {};
  if (report !== request.report) return { ...outlineStart(request.maxChars), fresh: true };
  const { lines, more } = takeChanges(request.maxChars);
  const earlier = changed.lines.filter((line) => !lines.includes(line));
  changed = { lines: [...earlier, ...lines], more: changed.more + more };
  return changed;
}

/** What has changed since the last report, with no action of ours. */
export const lateChanges = ({ maxChars }: Pick<Settle, 'maxChars'>): object => takeChanges(maxChars, true);
