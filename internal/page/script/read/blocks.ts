// A page as a tree of blocks of lines, and the order in which those lines are read.

import { type Line, print } from './lines.ts';

/** An element that starts a new line, with everything in it. */
export interface Block {
  source: Element;
  /** A line for the element itself, under which its parts are indented. */
  head?: Line;
  parts: Part[];
  /** An item is a row or list item, whose later lines are indented under its first. */
  kind?: 'dialog' | 'main' | 'item';
  /** How many elements were read to make it. */
  size: number;
}

export type Part = Line | Block;

export const isBlock = (part: Part): part is Block => 'parts' in part;

export interface Placed {
  line: Line;
  depth: number;
  /** The element of the innermost block around the line. */
  source?: Element;
  /** The innermost row or list item around the line. */
  item?: Block;
  /** The dialog or main content around the line. */
  lead?: 'dialog' | 'main';
}

/** The lines of some parts in document order. A block that `skip` accepts is left out. */
export function place(parts: Part[], skip?: (block: Block, position: number) => boolean): Placed[] {
  const placed: Placed[] = [];
  let skipped = 0;

  function visit(part: Part, depth: number, source?: Element, item?: Block, lead?: Placed['lead']): void {
    if (!isBlock(part)) return void placed.push({ line: part, depth: depth + part.depth, source, item, lead });
    if (skip?.(part, placed.length)) return void skipped++;
    const { head, kind } = part;
    if (kind === 'item') item = part;
    else if (kind && lead !== 'dialog') [lead, depth] = [kind, 0];
    const [start, skippedBefore] = [placed.length, skipped];
    if (head) placed.push({ line: head, depth, source: part.source, item, lead });
    for (const child of part.parts) visit(child, head ? depth + 1 : depth, part.source, item, lead);
    const isEmpty = placed.length === start + 1 && skipped === skippedBefore;
    if (head && isEmpty && !head.element && head.role !== 'img') placed.pop();
    if (kind === 'item' && !head) for (const later of placed.slice(start + 1)) later.depth++;
  }

  for (const part of parts) visit(part, 0);
  return placed;
}

/** Puts an open dialog first, then the main content, then the rest. */
export function leadFirst(placed: Placed[]): Placed[] {
  const { dialog = [], main = [], rest = [] } = Object.groupBy(placed, ({ lead }) => lead ?? 'rest');
  return [...dialog, ...main, ...rest];
}

/**
 * Drops a text or image that only repeats the name on the line next to it, as a legend or a field's caption does,
 * and a section's line right under its like.
 */
export function withoutEchoes(placed: Placed[]): Placed[] {
  return placed.filter(({ line, depth }, i) => {
    if (line.element || line.rest) return true;
    const [before, after] = [placed[i - 1], placed[i + 1]];
    if (line.role && line.role !== 'img') {
      return !(before && before.depth < depth && before.line.role === line.role && before.line.name === line.name);
    }
    const names = (other?: Placed): boolean =>
      !!other?.line.role && other.line.role !== 'img' && other.line.name === line.name;
    return !names(after) && !(names(before) && before!.depth <= depth);
  });
}

export interface Excerpt {
  /** Whole lines. The last may pass the limit, because the server masks secrets before it cuts. */
  lines: string[];
  /** How many lines were left out. */
  more: number;
}

/** Prints lines until they fill `maxChars`. */
export function excerpt(placed: Placed[], maxChars: number): Excerpt {
  const lines: string[] = [];
  let length = 0;
  for (const { line, depth } of placed) {
    if (length >= maxChars) break;
    const printed = print(line, depth);
    lines.push(printed);
    length += printed.length + 1;
  }
  return { lines, more: placed.length - lines.length };
}
