// Selectors that find an element again in a later visit, where its ref means nothing.

import { listedAs } from './changes.ts';
import { find, isOffered, type Selector, shownName, withRole } from './find.ts';
import { mayBeNamed, nameOf } from './names.ts';
import { roleOf, VALUED } from './roles.ts';
import { squeeze, tidy } from './strings.ts';
import { textOf } from './text.ts';
import { isOnlyOne, spaced, textNodesIn } from './texts.ts';
import { ownerOf, rootOf } from './tree.ts';

const STABLE_ATTRIBUTES = ['data-testid', 'data-test', 'id', 'name'];
const LONGEST_TEXT = 80;
const LONGEST_ROW = 2000;

// Frameworks number their ids anew on each visit.
const LOOKS_GENERATED = /\d{3}|[:«]|^_r_|(^|[-_])\d+($|[-_])/;

/** The most telling selector that matches this element alone in its document. */
export function lastingSelector(element: Element): Selector {
  const role = roleOf(element);
  const name = role && nameOf(element, role);
  if (name && !hasNamesake(element, role, name)) return { role, name };
  const text = name || VALUED.has(role) ? '' : tidy(textOf(element));
  const byText = text && text.length <= LONGEST_TEXT ? [{ text }] : [];
  const unique = [...byText, ...marksOf(element).map((css) => ({ css }))].find(
    (each) => numbered(element, each) === each,
  );
  return (
    unique ??
    byNeighbour(element) ??
    (name ? numbered(element, { role, name }) : undefined) ??
    numbered(element, { css: pathTo(element) }) ?? { css: pathTo(element) }
  );
}

function hasNamesake(element: Element, role: string, name: string): boolean {
  const whole = squeeze(name);
  const isNamesake = (other: Element): boolean =>
    other !== element && mayBeNamed(other, whole) && squeeze(shownName(other)) === whole && isOffered(other);
  const listed = listedAs(role, name);
  return listed?.has(element)
    ? listed.values().some((other) => roleOf(other) === role && isNamesake(other))
    : withRole(role).some(isNamesake);
}

/** The selector, with `nth` if it has other matches, or undefined if the element is not among them. */
function numbered(element: Element, selector: Selector): Selector | undefined {
  const matches = find(selector).elements.filter((each) => each === element || isOffered(each));
  const nth = matches.indexOf(element);
  if (nth < 0) return undefined;
  return matches.length === 1 ? selector : { ...selector, nth };
}

function marksOf(element: Element): string[] {
  return STABLE_ATTRIBUTES.flatMap((attribute) => {
    const value = element.getAttribute(attribute);
    if (!value || (attribute === 'id' && LOOKS_GENERATED.test(value))) return [];
    return attribute === 'id' ? `#${CSS.escape(value)}` : `${element.localName}[${attribute}="${CSS.escape(value)}"]`;
  });
}

/** An XPath for one of many like controls by a text that only its row or card has, which outlasts a change of order. */
function byNeighbour(element: Element): Selector | undefined {
  if (rootOf(element) !== document || !(element instanceof HTMLElement)) return undefined;
  const isKey = (node: Text): boolean => {
    const text = spaced(node);
    return !!text && text.length <= LONGEST_TEXT && !text.includes('"') && isOnlyOne(node);
  };
  for (let row = element.parentElement; row && row.textContent.length <= LONGEST_ROW; row = row.parentElement) {
    const key = textNodesIn(row).find(isKey);
    if (!key) continue;
    let levels = 1;
    for (let above = key.parentElement!; above !== row; above = above.parentElement!) levels++;
    const position = [...row.getElementsByTagName(element.localName)].indexOf(element) + 1;
    return {
      xpath: `//text()[normalize-space()="${spaced(key)}"]/ancestor::*[${levels}]/descendant::${element.localName}[${position}]`,
    };
  }
  return undefined;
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
