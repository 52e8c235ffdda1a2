// What the page listens for and opens, so that keys are pressed, and frames and tabs awaited, only where they matter.
import type { Answers } from '../channel.ts';
import { addListener } from './messages.ts';
import { listen, wrap } from './natives.ts';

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
    if (name !== '_self' && name !== '_top' && name !== '_parent')
      opened = url && url !== 'about:blank' ? 'page' : 'blank';
    return proceed();
  });
  wrap<EventTarget>(EventTarget.prototype, ['addEventListener'], (proceed, [type], target: EventTarget | undefined) => {
    addListener(proceed, target, type as string);
    const forKeys = type === 'keydown' || type === 'keypress' || type === 'keyup' || type === 'beforeinput';
    if (forKeys) listensForKeys.add(target ?? window);
  });
  for (const observer of [ResizeObserver, IntersectionObserver]) {
    wrap(observer.prototype, ['observe'], (proceed) => ((observes = true), proceed()));
  }
  hideDismissedChoosers();
}

/** The browser dismisses each file chooser before upload_file fills its input. A page that heard of that would give up. */
function hideDismissedChoosers(): void {
  const hide = (event: Event): void => {
    if (event.isTrusted && event.target instanceof HTMLInputElement) event.stopImmediatePropagation();
  };
  listen(window, 'cancel', hide, { capture: true });
  // The window hears nothing from an input that is in no document, or in a shadow root.
  const beforeOpening = (proceed: () => unknown, _: unknown[], self: HTMLElement): unknown => {
    if (self instanceof HTMLInputElement && self.type === 'file') listen(self, 'cancel', hide, { capture: true });
    return proceed();
  };
  wrap(HTMLElement.prototype, ['click'], beforeOpening);
  wrap(HTMLInputElement.prototype, ['showPicker'], beforeOpening);
}

export function keyListeners(event: Event): Answers['keys'] {
  const path = event.composedPath() as HTMLElement[];
  for (const target of path) {
    const { onkeydown, onkeypress, onkeyup, onbeforeinput } = target;
    if (listensForKeys.has(target) || onkeydown || onkeypress || onkeyup || onbeforeinput) {
      return target === path[0] ? 'self' : 'ancestor';
    }
  }
  return 'nobody';
}
