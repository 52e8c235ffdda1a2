// Ways to wait, and to ask the watch in the page's own realm.
import { ANSWER, ASK, type Answers, type Question } from '../channel.ts';

/** A hidden frame is never drawn, so a wait for a frame ends after this long regardless. */
const FRAME_PATIENCE_MS = 100;

/** The watch's answer, or nothing in a document that has no watch. */
export function askWatch<Q extends Question>(question: Q, about: EventTarget = window): Answers[Q] | undefined {
  let answer: Answers[Q] | undefined;
  const hear = (event: Event): void => void (answer = (event as CustomEvent<Answers[Q]>).detail);
  window.addEventListener(ANSWER, hear);
  about.dispatchEvent(new CustomEvent(ASK, { detail: question, composed: true, cancelable: true }));
  window.removeEventListener(ANSWER, hear);
  return answer;
}

/** Lets the tasks that are already queued run. Unlike a timer, a message is never throttled. */
export function nextTask(): Promise<void> {
  return new Promise((resolve) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => (port1.close(), resolve());
    port2.postMessage(0);
  });
}

/** Resolves once the next frame's callbacks and observers have run. */
export async function nextFrame(): Promise<void> {
  await inTime(FRAME_PATIENCE_MS, new Promise((resolve) => window.requestAnimationFrame(resolve)));
  await nextTask();
}

/** Whether the promise settles within the time. */
export function inTime(ms: number, promise: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const timer = window.setTimeout(() => resolve(false), ms);
    const settled = (): void => (window.clearTimeout(timer), resolve(true));
    promise.then(settled, settled);
  });
}

/** Whether the window gets the event within the time. */
export async function eventInTime(ms: number, type: string): Promise<boolean> {
  const { promise, resolve } = Promise.withResolvers<unknown>();
  window.addEventListener(type, resolve);
  const came = await inTime(ms, promise);
  window.removeEventListener(type, resolve);
  return came;
}
