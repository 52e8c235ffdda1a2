// Selectors that find an element again in a later visit, where its ref means nothing.

import { find, isOffered, type Selector } from './find.ts';
import { nameOf } from './names.ts';
import { roleOf, VALUED } from './roles.ts';
import { tidy } from './strings.ts';
import { textOf } from './text.ts';
import { closest, ownerOf, parentOf } from './tree.ts';

const STABLE_ATTRIBUTES = ['data-testid', 'data-test', 'id', 'name'];
const LONGEST_TEXT = 80;

// Frameworks number their ids anew on each visit.
const LOOKS_GENERATED = /\d{3}|[:«]|^_r_|(^|[-_])\d+($|[-_])/;

/** The most telling selector that matches this element alone in its document. */
export function lastingSelector(element: Element): Selector {
  const role = roleOf(element);
  const name = role && nameOf(element, role);
  const text = VALUED.has(role) ? '' : tidy(textOf(element));
  const worded: Selector[] = [];
  if (name) worded.push({ role, name });
  if (text && text.length <= LONGEST_TEXT) worded.push({ text });
  const marked = marksOf(element).map((css) => ({ css }));

  const position = (selector: Selector): number | undefined => {
    const matches = find(selector).elements.filter((each) => each === element || isOffered(each));
    const index = matches.indexOf(element);
    return index === 0 && matches.length === 1 ? undefined : index;
  };
  for (const selector of [...worded, ...marked, ...inItsRow(element)]) {
    if (position(selector) === undefined) return selector;
  }
  for (const selector of [...worded, { css: pathTo(element) }]) {
    const nth = position(selector);
    if (nth !== -1) return nth === undefined ? selector : { ...selector, nth };
  }
  return { css: pathTo(element) };
}

function marksOf(element: Element): string[] {
  return STABLE_ATTRIBUTES.flatMap((attribute) => {
    const value = element.getAttribute(attribute);
    if (!value || (attribute === 'id' && LOOKS_GENERATED.test(value))) return [];
    return attribute === 'id' ? `#${CSS.escape(value)}` : `${element.localName}[${attribute}="${CSS.escape(value)}"]`;
  });
}

/** XPaths for one of many like controls by a text in its row, which outlast a change of order. */
function inItsRow(element: Element): Selector[] {
  const row = closest(parentOf(element), (each) => ['row', 'listitem', 'article'].includes(roleOf(each)));
  if (!row?.contains(element)) return [];
  const step = `//${element.localName}`;
  const position = [...row.getElementsByTagName(element.localName)].indexOf(element) + 1;
  const walker = document.createTreeWalker(row, NodeFilter.SHOW_TEXT);
  const selectors: Selector[] = [];
  while (selectors.length < 3 && walker.nextNode()) {
    const text = tidy(walker.currentNode.nodeValue ?? '');
    if (!text || text.length > LONGEST_TEXT || text.includes('"') || element.contains(walker.currentNode)) continue;
    const anchor = `//text()[normalize-space()="${text}"]/ancestor::${row.localName}[1]`;
    selectors.push({ xpath: `(${anchor}${step})[${position}][count(${anchor})=1]` });
  }
  return selectors;
}

/** The steps down to the element from its nearest marked ancestor. */
function pathTo(element: Element): string {
  const owner = ownerOf(element);
  const [mark] = marksOf(element);
  const tag = CSS.escape(element.localName);
  if (mark || !owner) return mark ?? tag;
  let position = 0;
  for (let each: Element | null = element; each; each = each.previousElementSibling) {
    if (each.localName === element.localName) position++;
  }
  return `${pathTo(owner)} > ${tag}:nth-of-type(${position})`;
}
