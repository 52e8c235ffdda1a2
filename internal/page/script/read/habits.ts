// Which parts of the page keep changing by themselves, as a clock or a poll's table does.

import { IN_BACKGROUND } from '../watch/witness.ts';
import { changedBy, isElement } from './tree.ts';

/** One change by background work may be the page's answer to the action. A second since the last report is a habit. */
const HABIT = 2;

/** Who changed what, since this was last asked. */
export interface Authors {
  /** What the action changed, or may have. */
  action: Set<Element>;
  /** The parts that changed by habit. */
  habitual: Set<Element>;
  /** Each element that was put into or taken out of one of those, with that part. */
  carried: Map<Element, Element>;
}

const nobody = (): Authors => ({ action: new Set(), habitual: new Set(), carried: new Map() });

export class Habits {
  #counts = new WeakMap<Element, number>();
  #restless = new WeakSet<Element>();
  #authors = nobody();

  /** Must be called as the records are delivered, while the watch still knows whose work made them. */
  record(records: MutationRecord[]): void {
    if (!records.length) return;
    const inBackground = !dispatchEvent(new Event(IN_BACKGROUND, { cancelable: true }));
    for (const [element, all] of Map.groupBy(records, changedBy)) {
      // A change of looks says nothing about who changes the words.
      const changes = inBackground ? all.filter(({ attributeName }) => !/^(class|style)$/.test(attributeName!)) : all;
      if (!element || !changes.length) continue;
      if (!inBackground) this.#restless.delete(element);
      if (!this.#restless.has(element) && (!inBackground || differ(element, changes))) {
        const count = (this.#counts.get(element) ?? 0) + 1;
        this.#counts.set(element, count);
        if (inBackground && count >= HABIT) this.#restless.add(element);
      }
      this.#note(element, changes, inBackground);
    }
  }

  #note(element: Element, changes: MutationRecord[], inBackground: boolean): void {
    const { action, habitual, carried } = this.#authors;
    (inBackground ? habitual : action).add(element);
    for (const { addedNodes, removedNodes } of changes) {
      for (const node of inBackground ? [...addedNodes, ...removedNodes] : addedNodes) {
        if (!isElement(node)) continue;
        if (inBackground) carried.set(node, element);
        else action.add(node);
      }
    }
  }

  get size(): number {
    return this.#authors.carried.size;
  }

  take(): Authors {
    const authors = this.#authors;
    this.#authors = nobody();
    for (const element of authors.habitual) {
      if (this.#restless.has(element) && !authors.action.has(element)) continue;
      authors.habitual.delete(element);
      authors.action.add(element);
    }
    return authors;
  }

  /** What has changed until now has been reported. */
  reported(): void {
    this.#counts = new WeakMap();
  }
}

/** Whether the element says something else now, and was not only drawn again. */
function differ(element: Element, changes: MutationRecord[]): boolean {
  let [before, now] = ['', ''];
  for (const { type, target, attributeName, oldValue, addedNodes, removedNodes } of changes) {
    if (type !== 'childList' && oldValue !== (attributeName ? element.getAttribute(attributeName) : target.nodeValue))
      return true;
    for (const node of removedNodes) before += node.textContent;
    for (const node of addedNodes) now += node.textContent;
  }
  return before !== now;
}
