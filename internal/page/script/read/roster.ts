// The controls that have been read, by role and name, so that finding an element's namesakes takes no search.

import { type Block, isBlock } from './blocks.ts';
import { squeeze } from './strings.ts';

const keyOf = (role: string, name: string): string => `${role} ${squeeze(name)}`;

export class Roster {
  #controls = new Map<string, Set<Element>>();
  #keys = new WeakMap<Element, string>();
  #size = 0;
  #sweptAt = 500;

  enter({ parts }: Block): void {
    for (const part of parts) {
      if (isBlock(part) || !part.element) continue;
      const key = keyOf(part.role, part.name);
      if (this.#keys.get(part.element) === key) continue;
      this.#remove(part.element);
      this.#keys.set(part.element, key);
      this.#controls.set(key, (this.#controls.get(key) ?? new Set<Element>()).add(part.element));
      if (++this.#size > 2 * this.#sweptAt) this.#sweep();
    }
  }

  /** Some may have left the page, or been hidden. */
  get(role: string, name: string): ReadonlySet<Element> | undefined {
    return this.#controls.get(keyOf(role, name));
  }

  #remove(element: Element): void {
    const key = this.#keys.get(element);
    if (key === undefined) return;
    const alike = this.#controls.get(key)!;
    alike.delete(element);
    if (!alike.size) this.#controls.delete(key);
    this.#keys.delete(element);
    this.#size--;
  }

  #sweep(): void {
    for (const alike of this.#controls.values()) {
      for (const element of alike) if (!element.isConnected) this.#remove(element);
    }
    this.#sweptAt = Math.max(this.#size, this.#sweptAt);
  }
}
