// Messages over sockets and ports, whose listeners run at times of the other side's choosing.
import { listen, setTimeout, unlisten, wrap, wrapConstructor, wrapSetters } from './natives.ts';
import { type Work, enter, isOurs, noteWorker, release, start } from './work.ts';

/** A message may have no answer, so it holds an action for no longer than this. */
const ANSWER_PATIENCE_MS = 500;

const { EventSource, MessagePort, WebSocket, Worker } = globalThis;

/** The latest message sent to each socket or worker, or over each port's channel. */
const asked = new WeakMap<EventTarget, Work>();
/** The opening of each socket, taken to be when it gets its first listener, and the making of each worker. */
const opened = new WeakMap<EventTarget, Work>();
const twins = new WeakMap<MessagePort, MessagePort>();
let leave: (() => void) | undefined;

export function watchMessages(): void {
  wrapConstructor<MessageChannel>('MessageChannel', ({ port1, port2 }) => twins.set(port1, port2).set(port2, port1));
  // Frameworks render in tasks that they post to themselves.
  wrap(MessagePort.prototype, ['postMessage'], (proceed, _, port) => {
    proceed();
    const work = start(true);
    asked.set(port, work).set(twins.get(port) ?? port, work);
    if (work.holds) setTimeout(() => release(work));
  });
  wrap<EventTarget>(WebSocket.prototype, ['send'], ask);
  wrap<EventTarget>(Worker.prototype, ['postMessage'], ask);
  wrapConstructor<Worker>('Worker', (worker) => {
    const work = start(false);
    opened.set(worker, work);
    noteWorker(work);
  });
  for (const { prototype } of [EventSource, MessagePort, WebSocket, Worker]) {
    for (const type of ['message', 'open', 'error', 'close']) {
      wrapSetters<EventTarget>(prototype, [`on${type}`], (proceed, _, peer) => addListener(proceed, peer, type));
    }
  }
}

/**
 * Adds a listener of the page's. A peer's then run as the work of whoever prompted the event. Chrome calls them in the
 * order of their adding, capturing or not, so one of ours goes on either side.
 */
export function addListener(proceed: () => unknown, target: unknown, type: string): void {
  if (target instanceof WebSocket || target instanceof EventSource) {
    if (!opened.has(target)) opened.set(target, start(false));
  } else if (!(target instanceof MessagePort || target instanceof Worker)) {
    return void proceed();
  }
  listen(target, type, hear, { capture: true });
  proceed();
  unlisten(target, type, heard);
  listen(target, type, heard);
}

function ask(proceed: () => unknown, _: unknown[], peer: EventTarget): void {
  proceed();
  const earlier = asked.get(peer);
  const work = start(true);
  if (peer instanceof Worker) noteWorker(work);
  if (earlier && isOurs(earlier) && !isOurs(work)) return;
  asked.set(peer, work);
  if (earlier) release(earlier);
  else listen(peer, 'message', () => release(asked.get(peer) ?? work));
  if (work.holds) setTimeout(() => release(work), ANSWER_PATIENCE_MS);
}

function hear(event: Event): void {
  const peer = event.target!;
  const [question, opening] = [asked.get(peer), opened.get(peer)];
  // An event that a script dispatches is that script's doing, and nothing is known of a port from elsewhere.
  if (!event.isTrusted || !(question ?? opening)) return;
  // What a server sends unasked is a stream, which does not belong to the action that opened it.
  const isStream = 'data' in event && !(peer instanceof Worker);
  const ours = (!!question && isOurs(question)) || (!!opening && isOurs(opening) && !isStream);
  leave = enter(ours, event);
}

function heard(): void {
  leave?.();
  leave = undefined;
}
