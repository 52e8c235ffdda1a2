// Messages over sockets and ports, whose listeners run at times of the other side's choosing.
import { EventSource, MessagePort, WebSocket, currentEvent, listen, setTimeout, wrap } from './natives.ts';
import { type Work, isOurs, recogniseBackground, release, start } from './work.ts';

/** A message may have no answer, so it holds an action for no longer than this. */
const ANSWER_PATIENCE_MS = 500;

/** The latest message sent to each socket or worker. */
const asked = new WeakMap<EventTarget, Work>();
/** The latest message posted to a port. */
let posted: Work | undefined;

export function watchMessages(): void {
  // Frameworks render in tasks that they post to themselves.
  wrap(MessagePort.prototype, ['postMessage'], (proceed) => {
    proceed();
    const work = (posted = start(true));
    if (work.holds) setTimeout(() => release(work));
  });
  wrap<EventTarget>(WebSocket.prototype, ['send'], ask);
  wrap<EventTarget>(Worker.prototype, ['postMessage'], ask);
  recogniseBackground(isBackgroundMessage);
}

function ask(proceed: () => unknown, _: unknown[], peer: EventTarget): void {
  proceed();
  const earlier = asked.get(peer);
  const work = start(true);
  if (earlier && isOurs(earlier) && !isOurs(work)) return;
  asked.set(peer, work);
  if (earlier) release(earlier);
  else listen(peer, 'message', () => release(asked.get(peer) ?? work));
  if (work.holds) setTimeout(() => release(work), ANSWER_PATIENCE_MS);
}

function isBackgroundMessage(): boolean {
  const event = currentEvent();
  const peer = event?.target;
  if (peer instanceof MessagePort) return posted !== undefined && !isOurs(posted);
  if (!(peer instanceof WebSocket || peer instanceof EventSource)) return false;
  const question = asked.get(peer);
  return event?.type !== 'open' && !(question && isOurs(question));
}
