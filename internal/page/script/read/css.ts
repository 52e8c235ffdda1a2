// CSS selectors whose combinators cross into open shadow roots.

import { allElements, ownerOf } from './tree.ts';

/** A compound selector and the combinator that ties it to the one before. */
interface Step {
  combinator: string;
  compound: string;
}

/** The elements, in the document or a shadow root, that match a selector with no combinators. */
export function queryEach(selector: string): Element[] {
  const elements = allElements();
  return hasShadows(elements)
    ? elements.filter((each) => each.matches(selector))
    : [...document.querySelectorAll(selector)];
}

const hasShadows = (elements: Element[]): boolean => elements.length > document.getElementsByTagName('*').length;

/** Throws the browser's SyntaxError for a bad selector. */
export function queryAll(selector: string): Element[] {
  const light = [...document.querySelectorAll(selector)];
  const elements = allElements();
  if (!hasShadows(elements)) return light;
  const alternatives = parse(selector);
  const known = new Set(light);
  return elements.filter(
    (each) => known.has(each) || alternatives.some((steps) => matches(each, steps, steps.length - 1)),
  );
}

/** Splits a valid selector list at its outermost commas and combinators. */
export function parse(selector: string): Step[][] {
  const alternatives: Step[][] = [[]];
  let combinator: string | undefined = ' ';
  let depth = 0;
  for (const [token] of selector.matchAll(
    /\\[\da-f]{1,6}\s?|\\.|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\/\*.*?\*\/|./gis,
  )) {
    const steps = alternatives.at(-1)!;
    if (token.startsWith('/*')) continue;
    if (!depth && /^[\s>+~,]$/.test(token)) {
      if (token === ',') alternatives.push([]);
      combinator = token.trim() || (combinator ?? ' ');
      continue;
    }
    if (combinator) steps.push({ combinator, compound: '' });
    combinator = undefined;
    steps.at(-1)!.compound += token;
    if (token === '(' || token === '[') depth++;
    if (token === ')' || token === ']') depth--;
  }
  return alternatives;
}

function matches(element: Element, steps: Step[], index: number): boolean {
  const { combinator, compound } = steps[index]!;
  if (!element.matches(compound)) return false;
  if (!index) return true;
  const back = combinator === '+' || combinator === '~' ? (from: Element) => from.previousElementSibling : ownerOf;
  for (let other = back(element); other; other = back(other)) {
    if (matches(other, steps, index - 1)) return true;
    if (combinator === '>' || combinator === '+') break;
  }
  return false;
}
