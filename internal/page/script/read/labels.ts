// A field's <label> elements.

import { isTag, type Root, rootOf } from './tree.ts';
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
