// A field's <label> elements.

import { childrenOf, isElement, isTag, type Root, rootOf } from './tree.ts';
import { isVisible } from './visibility.ts';

const LABELABLE = new Set(['button', 'input', 'meter', 'output', 'progress', 'select', 'textarea']);

// The DOM's own `labels` scans the document for each field, which is quadratic over a page.
// This index lives until the running script yields.
const indexes = new Map<Root, Map<string, HTMLLabelElement[]>>();

function labelsFor(id: string, root: Root): HTMLLabelElement[] {
  if (!indexes.size) queueMicrotask(() => indexes.clear());
  let index = indexes.get(root);
  if (!index) {
    index = Map.groupBy(root.querySelectorAll<HTMLLabelElement>('label[for]'), (label) => label.htmlFor);
    indexes.set(root, index);
  }
  return index.get(id) ?? [];
}

export function labelsOf(element: Element): HTMLLabelElement[] {
  if (!LABELABLE.has(element.localName) && !element.localName.includes('-')) return [];
  const around = element.closest<HTMLLabelElement>('label:not([for])');
  const pointing = element.id ? labelsFor(element.id, rootOf(element)) : [];
  return (around ? [around, ...pointing] : pointing).filter((label) => label.control === element);
}

/** Whether a click on its label does all that a click on the field would. */
export function worksByLabel(element: Element): boolean {
  return isTag(element, 'input') && ['checkbox', 'radio', 'file'].includes(element.type);
}

/** The visible label that a person clicks in place of a checkbox, radio button or file input. */
export function standInFor(element: Element): Element | undefined {
  return worksByLabel(element) ? labelsOf(element).find(isVisible) : undefined;
}

const FIELDS = 'input:not([type=hidden]), select, textarea';
/** How many wrappers may lie between a field and the label beside it. */
const WRAPPERS = 3;

/** A label that is tied to no field, but that a person reads as this one's. */
export function labelBeside(field: Element): Element | undefined {
  if (!field.matches(FIELDS)) return undefined;
  const isBox = field.matches('[type=checkbox], [type=radio]');
  for (let at = field, level = 0; at.parentElement && level <= WRAPPERS; at = at.parentElement, level++) {
    const { firstElementChild, lastElementChild } = at.parentElement;
    // Labels come ahead of their fields where one comes first, and after their boxes where one comes last.
    const ahead = isBox ? !nextLabel(lastElementChild, 'previous') : !!nextLabel(firstElementChild, 'next');
    const side = ahead ? 'previous' : 'next';
    const label = nextLabel(at[`${side}ElementSibling`], side);
    if (label) return label.control || !isVisible(label) ? undefined : label;
    const siblings = childrenOf(at.parentElement).filter(isElement);
    if (siblings.length > 2 * WRAPPERS || siblings.some((each) => each !== at && holdsField(each))) break;
  }
  return undefined;
}

const holdsField = (element: Element | null): boolean =>
  !!element && (element.matches(FIELDS) || !!element.querySelector(FIELDS));

/** The first label from here on among siblings, or in a wrapper of its own, unless a field comes first. */
function nextLabel(start: Element | null, side: 'previous' | 'next'): HTMLLabelElement | undefined {
  for (let at = start, left = WRAPPERS; at && left-- && !holdsField(at); at = at[`${side}ElementSibling`]) {
    if (isTag(at, 'label')) return at;
    const inner = at.querySelector('label');
    if (inner) return inner;
  }
  return undefined;
}
