// Notices which elements may have changed, from mutations, events, and a look at what changes without either.

import { isElement, isTag, pageElement, type Root } from './tree.ts';
import { type Presence, presenceOf } from './visibility.ts';

/** What may have changed: only an element's list of children, or anything in it. */
export type Extent = 'children' | 'subtree';

// Events that come with a change of state which CSS can react to.
const EVENTS = [
  'input',
  'change',
  'invalid',
  'toggle',
  'slotchange',
  'focusin',
  'focusout',
  'pointerover',
  'pointerout',
];

/** Reads one thing about an element that can change unannounced. */
type Sense = (element: Element) => unknown;

const isDrawn: Sense = (element) => element.checkVisibility({ visibilityProperty: true });
const presence: Sense = (element) => presenceOf(element, getComputedStyle(element));
const shadow: Sense = (element) => element.shadowRoot;
const value: Sense = (element) => (element as HTMLInputElement).value;
const checked: Sense = (element) =>
  (element as HTMLInputElement).indeterminate || +(element as HTMLInputElement).checked;

function senseFor(element: Element, seen: Presence): Sense | undefined {
  if (seen !== 'shown') return isDrawn(element) ? presence : isDrawn;
  if (isTag(element, 'input')) return element.type === 'checkbox' || element.type === 'radio' ? checked : value;
  if (isTag(element, 'textarea') || isTag(element, 'select')) return value;
  return element.localName.includes('-') && !element.matches(':defined') ? shadow : undefined;
}

export class Watch {
  #touched = new Map<Element, Extent>();
  #probes = new Map<Element, { sense: Sense; last: unknown }>();
  #roots = new WeakSet<Root>();
  #observer = new MutationObserver((records) => this.#record(records));

  constructor() {
    this.#observe(document);
    addEventListener('resize', () => this.#touch(pageElement(), 'subtree'));
  }

  /** Looks out for changes to an element that has just been read. */
  notice(element: Element, seen: Presence): void {
    if (element.shadowRoot) this.#observe(element.shadowRoot);
    // An element that was once hidden keeps its probe, since it is likely to hide again.
    const sense = senseFor(element, seen) ?? this.#probes.get(element)?.sense;
    if (sense) this.#probes.set(element, { sense, last: sense(element) });
  }

  /** The elements touched since the last call. */
  take(): Map<Element, Extent> {
    this.#record(this.#observer.takeRecords());
    this.#probes.forEach((probe, element) => {
      if (!element.isConnected) return this.#probes.delete(element);
      const now = probe.sense(element);
      if (now !== probe.last) this.#touch(element, 'subtree');
      return (probe.last = now);
    });
    const touched = this.#touched;
    this.#touched = new Map();
    return touched;
  }

  #observe(root: Root): void {
    if (this.#roots.has(root)) return;
    this.#roots.add(root);
    this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    for (const type of EVENTS) root.addEventListener(type, this.#onEvent, { capture: true, passive: true });
  }

  #onEvent = ({ target, type }: Event): void => {
    // The pointer and the focus pass over large containers all the time, and change nothing deep in them.
    if (target instanceof Element) this.#touch(target, /^(pointer|focus)/.test(type) ? 'children' : 'subtree');
  };

  #record(records: MutationRecord[]): void {
    for (const { type, target, addedNodes } of records) {
      const parent = type === 'characterData' ? target.parentNode : target;
      const element = parent instanceof ShadowRoot ? parent.host : parent;
      if (element && isElement(element)) this.#touch(element, type === 'attributes' ? 'subtree' : 'children');
      for (const node of addedNodes) if (isElement(node)) this.#touch(node, 'subtree');
    }
  }

  #touch(element: Element, extent: Extent): void {
    if (extent === 'subtree' || !this.#touched.has(element)) this.#touched.set(element, extent);
  }
}
