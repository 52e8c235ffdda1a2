// What the page listens for and opens, so that keys are pressed, and frames and tabs awaited, only where they matter.
import type { Answers } from '../channel.ts';
import { wrap } from './natives.ts';

const KEY_EVENTS = ['keydown', 'keypress', 'keyup', 'beforeinput'];

const listensForKeys = new WeakSet<EventTarget>();
let observes = false;
let opened: Answers['opened'] = '';

export const observing = (): boolean => observes;

export function takeOpened(): Answers['opened'] {
  const taken = opened;
  opened = '';
  return taken;
}

export function watchListeners(): void {
  wrap(window, ['open'], (proceed, [url, name]) => {
    if (!['_self', '_top', '_parent'].includes(name as string))
      opened = url && url !== 'about:blank' ? 'page' : 'blank';
    return proceed();
  });
  wrap<EventTarget>(EventTarget.prototype, ['addEventListener'], (proceed, [type], target: EventTarget | undefined) => {
    proceed();
    if (KEY_EVENTS.includes(type as string)) listensForKeys.add(target ?? window);
  });
  for (const observer of [ResizeObserver, IntersectionObserver]) {
    wrap(observer.prototype, ['observe'], (proceed) => ((observes = true), proceed()));
  }
}

export function keyListeners(event: Event): Answers['keys'] {
  const nearest = event
    .composedPath()
    .findIndex((target) => listensForKeys.has(target) || KEY_EVENTS.some((type) => target[('on' + type) as never]));
  return nearest < 0 ? 'nobody' : nearest === 0 ? 'self' : 'ancestor';
}
