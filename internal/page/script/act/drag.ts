// Follows an HTML5 drag, and stands in for one where the browser starts it but never drops.
import { type Selector, pick } from './locate.ts';
import { type Point, moved, requireShown } from './reach.ts';
import { elementAt } from './tree.ts';
import { nextFrame } from './wait.ts';

const FOLLOWED = ['dragstart', 'drop', 'pointerdown', 'pointermove', 'mousemove', 'pointerup', 'mouseup', 'click'];

interface Drag {
  emulate: boolean;
  started?: boolean;
  dropped?: boolean;
  released?: boolean;
  /** Set while an emulated drag is under way. */
  carried?: { source: EventTarget; data: DataTransfer; over?: Element; accepted?: boolean };
}

let drag: Drag | undefined;

export function followDrag({ emulate }: { emulate: boolean }): void {
  drag = { emulate };
  for (const type of FOLLOWED) window.addEventListener(type, follow, true);
}

/** Whether an HTML5 drag began and was dropped nowhere. */
export function endDrag(): boolean {
  for (const type of FOLLOWED) window.removeEventListener(type, follow, true);
  const refused = drag?.started === true && !drag.dropped;
  drag = undefined;
  return refused;
}

function follow(event: Event): void {
  if (!drag) return;
  if (event.type === 'drop') drag.dropped = true;
  if (!event.isTrusted || !(event instanceof MouseEvent)) return;
  if (drag.released) {
    // A dialog may have kept Go from ending the drag.
    if (event.type === 'mouseup' || event.type === 'click') event.stopImmediatePropagation();
    else if (event.type === 'pointerdown') endDrag();
  } else if (event.type === 'dragstart') {
    drag.started = true;
    if (!drag.emulate) return;
    event.preventDefault();
    event.stopImmediatePropagation();
    const carried = { source: event.composedPath()[0] as EventTarget, data: new DataTransfer() };
    drag.started = fire(carried.source, 'dragstart', event, carried.data);
    if (drag.started) drag.carried = carried;
  } else if (drag.carried) {
    // During a real drag the page gets drag events in place of the pointer's.
    event.stopImmediatePropagation();
    if (event.type === 'pointermove') move(drag.carried, event);
    drag.released = event.type === 'pointerup';
    if (drag.released) release(drag.carried, event);
  }
}

function move(carried: NonNullable<Drag['carried']>, at: MouseEvent): void {
  const { source, data, over } = carried;
  const under = elementAt(at.clientX, at.clientY) ?? document.documentElement;
  fire(source, 'drag', at, data);
  if (under !== over) {
    fire(under, 'dragenter', at, data);
    if (over) fire(over, 'dragleave', at, data);
  }
  carried.over = under;
  carried.accepted = !fire(under, 'dragover', at, data);
}

function release({ source, data, over, accepted }: NonNullable<Drag['carried']>, at: MouseEvent): void {
  if (over) fire(over, accepted ? 'drop' : 'dragleave', at, data);
  fire(source, 'dragend', at, data);
}

function fire(target: EventTarget, type: string, at: MouseEvent, dataTransfer: DataTransfer): boolean {
  const { clientX, clientY, screenX, screenY } = at;
  const init = { clientX, clientY, screenX, screenY, dataTransfer, bubbles: true, cancelable: true, composed: true };
  return target.dispatchEvent(new DragEvent(type, init));
}

/**
 * Where to let go over an element: its centre, and a little further along the way, so that a
 * sortable list sees its middle passed. What is being dragged covers it, so no hit is asked for.
 */
export async function dropPoint(request: { selector: Selector; scroll: boolean; from?: Point }): Promise<Point> {
  const element = pick(request.selector);
  const centre = (): Point => {
    const { x, y, width, height } = element.getBoundingClientRect();
    const beyond = (from: number | undefined, middle: number, size: number): number =>
      middle +
      (from === undefined || Math.abs(middle - from) < size / 2 ? 0 : Math.sign(middle - from) * Math.min(size / 8, 4));
    return { x: beyond(request.from?.x, x + width / 2, width), y: beyond(request.from?.y, y + height / 2, height) };
  };
  if (request.scroll) {
    requireShown(element);
    const before = element.getBoundingClientRect();
    element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
    if (moved(before, element.getBoundingClientRect())) await nextFrame();
  }
  const { x, y } = centre();
  return { x: Math.min(Math.max(x, 1), innerWidth - 2), y: Math.min(Math.max(y, 1), innerHeight - 2) };
}
