// Fields whose value is never read out.

import { isTag } from './tree.ts';

export const CONCEALED = '•••';

const concealed = new WeakSet<Element>();

/** Marks a field that holds a secret. */
export function conceal(element: Element): void {
  concealed.add(element);
}

/** A field once seen as a password stays concealed when a "show password" button changes its type. */
export function isConcealed(element: Element): boolean {
  if (isTag(element, 'input') && (element.type === 'password' || element.autocomplete.endsWith('-password'))) {
    concealed.add(element);
  }
  return concealed.has(element);
}
