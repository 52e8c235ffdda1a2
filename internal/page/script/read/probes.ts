// Looks for what changes with no mutation: a field's value, an element that CSS reveals, a late shadow root.

import { fieldValue } from './text.ts';
import { isTag } from './tree.ts';
import { type Presence, presenceOf } from './visibility.ts';

/** Reads one thing about an element. */
type Sense = (element: Element) => unknown;

interface Probe {
  sense: Sense;
  last: unknown;
}

/** Elements of like markup, such as the checkbox of each row in a table. */
interface Family {
  members: Set<Element>;
  /** How many members there were when all were last looked at. */
  sweptAt: number;
}

/** How many of a family are looked at each time. The rest are looked at when several of these have changed. */
const SAMPLE = 200;

const isDrawn: Sense = (element) => element.checkVisibility({ visibilityProperty: true });
const presence: Sense = (element) => presenceOf(element, getComputedStyle(element));
const shadow: Sense = (element) => element.shadowRoot;
const value: Sense = (element) =>
  isTag(element, 'select') ? fieldValue(element) : (element as HTMLInputElement).value;
const checked: Sense = (element) => {
  const input = element as HTMLInputElement;
  return `${input.checked} ${input.indeterminate} ${isDrawn(input)}`;
};

const isRadio = (element: Element): element is HTMLInputElement => isTag(element, 'input') && element.type === 'radio';

function senseFor(element: Element, seen: Presence): Sense | undefined {
  // Even a hidden one can be in the outline, through its label.
  if (isTag(element, 'input') && (element.type === 'checkbox' || element.type === 'radio')) return checked;
  if (seen !== 'shown') return isDrawn(element) ? presence : isDrawn;
  if (isTag(element, 'input') || isTag(element, 'textarea') || isTag(element, 'select')) return value;
  return element.localName.includes('-') && !element.matches(':defined') ? shadow : undefined;
}

function familyName(element: Element): string {
  const marks = (each: Element | null): string =>
    each ? `${each.localName}.${each.getAttribute('class')}#${each.getAttribute('id')} ` : '';
  return (marks(element.parentElement) + marks(element) + element.getAttribute('type')).replace(/\d+/g, '');
}

export class Probes {
  #probes = new WeakMap<Element, Probe>();
  #families = new Map<string, Family>();
  #suspects = new Set<Element>();
  /** The radio buttons that were last seen checked, by name. */
  #chosen = new Map<string, Set<Element>>();

  /** Notes how an element stands that has just been read. */
  notice(element: Element, seen: Presence): void {
    const known = this.#probes.get(element);
    // An element that was once hidden keeps its probe, since it is likely to hide again.
    const sense = senseFor(element, seen) ?? known?.sense;
    if (!sense) return;
    this.#probes.set(element, { sense, last: sense(element) });
    if (isRadio(element) && element.checked) {
      this.#chosen.set(element.name, (this.#chosen.get(element.name) ?? new Set<Element>()).add(element));
    }
    if (known) return;
    const name = familyName(element);
    const family = this.#families.get(name) ?? { members: new Set(), sweptAt: 0 };
    this.#families.set(name, family);
    family.members.add(element);
  }

  /** Has a field that may have been set looked at next time, however large its family. */
  suspect(element: Element): void {
    const field = element.closest('select') ?? element;
    if (this.#probes.has(field)) this.#suspects.add(field);
    if (!isRadio(field)) return;
    // Checking one unchecks another, with no event.
    const chosen = this.#chosen.get(field.name);
    for (const rival of chosen ?? []) {
      if (rival.isConnected) this.#suspects.add(rival);
      if (!rival.isConnected || !(rival as HTMLInputElement).checked) chosen!.delete(rival);
    }
  }

  /** The elements that differ from when they were last noticed or returned. With `all`, no family is only sampled. */
  changed(all: boolean): Element[] {
    const suspected = this.#look(this.#suspects, Infinity);
    this.#suspects.clear();
    const sampled = [...this.#families].flatMap(([name, family]) => {
      const changed = this.#look(family.members, all ? Infinity : SAMPLE);
      // Looking at all of a family that has doubled also lets go of the members that left the page.
      if (changed.length > 1 || family.members.size > 2 * family.sweptAt) {
        for (const element of this.#look(family.members, Infinity)) changed.push(element);
        family.sweptAt = family.members.size;
      }
      if (!family.members.size) this.#families.delete(name);
      return changed;
    });
    return [...suspected, ...sampled];
  }

  #look(members: Set<Element>, limit: number): Element[] {
    const changed: Element[] = [];
    for (const element of members) {
      const probe = this.#probes.get(element);
      if (!probe || !element.isConnected) {
        members.delete(element);
        this.#probes.delete(element);
        continue;
      }
      if (limit-- <= 0) break;
      const now = probe.sense(element);
      if (now !== probe.last) changed.push(element);
      probe.last = now;
    }
    return changed;
  }
}
