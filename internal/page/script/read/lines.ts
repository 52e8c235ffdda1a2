// The outline's lines: what each says and how it is printed.

import { nameOf } from './names.ts';
import { refOf } from './refs.ts';
import { statesOf } from './states.ts';
import { quote, shorten, tidy } from './strings.ts';

export interface Line {
  /** Empty for a run of text. */
  role: string;
  /** The accessible name, or the text. */
  name: string;
  /** States, then the table cells that follow on the same line. */
  rest: string;
  /** The element that the line gives a ref to. Refs are handed out on printing, which keeps their numbers small. */
  element?: Element;
  /** How far the line is indented within its block. */
  depth: number;
}

export const CELL_SEPARATOR = ' | ';

// Text that starts like one of our own lines is printed after a backslash.
const LOOKS_OURS = /^[\p{Cf}\p{M} ]*(e\d+\b|[a-z]+ "|gone:|\\)/u;

export const textLine = (text: string): Line => ({ role: '', name: text, rest: '', depth: 0 });

export const labelLine = (role: string, name: string): Line => ({ role, name, rest: '', depth: 0 });

export function controlLine(element: Element, role: string, name = nameOf(element, role)): Line {
  return { role, name, rest: (name ? '' : hintFor(element)) + statesOf(element, role, name), element, depth: 0 };
}

/** Whatever in the markup tells one nameless control from another, such as an icon's class. */
function hintFor(element: Element): string {
  const icon = element.querySelector('svg[class], i[class], span[class*=icon]');
  for (const attribute of ['href', 'name', 'data-testid', 'id', 'class']) {
    const value = (attribute === 'class' ? (icon ?? element) : element).getAttribute(attribute);
    const hint = shorten(tidy(value ?? ''), 40);
    if (hint.length > 1) return ` ${attribute === 'name' ? 'field' : attribute}=${quote(hint)}`;
  }
  return '';
}

/** What the line says, without its ref. */
export function wordingOf({ role, name, rest, element }: Line): string {
  if (!role) return (LOOKS_OURS.test(name) ? '\\' : '') + name + rest;
  return name || element ? `${role} ${quote(name)}${rest}` : `${role}:`;
}

export function print(line: Line, depth = line.depth): string {
  return ' '.repeat(depth) + (line.element ? `${refOf(line.element)} ` : '') + wordingOf(line);
}
