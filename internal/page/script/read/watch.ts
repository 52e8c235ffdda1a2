// Notices which elements may have changed, from mutations, events, and a look at what changes without either.

import { Probes } from './probes.ts';
import { isElement, pageElement, type Root } from './tree.ts';
import type { Presence } from './visibility.ts';

/** What may have changed: only an element's list of children, or anything in it. */
export type Extent = 'children' | 'subtree';

// Events that come with a change which no mutation announces.
const STATE_EVENTS = ['input', 'change', 'invalid', 'toggle', 'slotchange'];

// These reach large containers all the time, and change nothing deep in them.
const PASSING_EVENTS = ['focusin', 'focusout', 'pointerover', 'pointerout', 'transitionend', 'animationend'];

/** The most elements to keep track of, however long a busy page goes unread. */
const MOST_TOUCHED = 20_000;

export class Watch {
  #touched: Map<Element, Extent> | undefined = new Map();
  #probes = new Probes();
  #roots = new WeakSet<Root>();
  #observer = new MutationObserver((records) => this.#record(records));

  constructor() {
    this.#observe(document);
    addEventListener('resize', () => this.#touch(pageElement(), 'subtree'));
  }

  /** Looks out for changes to an element that has just been read. */
  notice(element: Element, seen: Presence): void {
    if (element.shadowRoot) this.#observe(element.shadowRoot);
    this.#probes.notice(element, seen);
  }

  /** The elements touched since the last call, or undefined if anything may have changed. */
  take(): Map<Element, Extent> | undefined {
    this.#record(this.#observer.takeRecords());
    for (const element of this.#probes.changed()) this.#touch(element, 'subtree');
    const touched = this.#touched;
    this.#touched = new Map();
    return touched;
  }

  #observe(root: Root): void {
    if (this.#roots.has(root)) return;
    this.#roots.add(root);
    this.#observer.observe(root, { subtree: true, childList: true, attributes: true, characterData: true });
    const listen = (type: string, handle: (target: Element) => void): void =>
      root.addEventListener(type, ({ target }) => target instanceof Element && handle(target), true);
    for (const type of STATE_EVENTS) listen(type, (target) => this.#touch(target, 'subtree'));
    for (const type of PASSING_EVENTS) listen(type, (target) => this.#touch(target, 'children'));
    listen('load', (target) => {
      if (target.matches('link[rel~=stylesheet]')) this.#touched = undefined;
    });
  }

  #record(records: MutationRecord[]): void {
    for (const { type, target, addedNodes } of records) {
      const parent = type === 'characterData' ? target.parentNode : target;
      const element = parent instanceof ShadowRoot ? parent.host : parent;
      if (element && isElement(element)) this.#touch(element, type === 'attributes' ? 'subtree' : 'children');
      for (const node of addedNodes) if (isElement(node)) this.#touch(node, 'subtree');
    }
  }

  #touch(element: Element, extent: Extent): void {
    if (this.#touched?.size === MOST_TOUCHED) this.#touched = undefined;
    if (extent === 'subtree' || !this.#touched?.has(element)) this.#touched?.set(element, extent);
  }
}
