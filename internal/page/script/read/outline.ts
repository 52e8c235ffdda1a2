// The outline of a document or a part of one.

import { frameIdOf } from '../frames.ts';
import { type Block, type Excerpt, excerpt, leadFirst, place, type Placed, withoutEchoes } from './blocks.ts';
import { readPage } from './changes.ts';
import { controlLine, wordingOf } from './lines.ts';
import { read } from './reader.ts';
import { fold, tidy } from './strings.ts';
import { isTag } from './tree.ts';

export interface OutlineOptions {
  /** Keep only the lines that have a ref. */
  interactive?: boolean;
  /** Keep only the lines that hold this text, with the rest of their row or list item. */
  text?: string;
  maxChars: number;
}

export interface Outline extends Excerpt {
  /** Each frame with the number of its line, which may be among those left out. */
  frames: { line: number; id: string }[];
}

/** The most lines of a row or list item that one match brings along. */
const ITEM_LINES = 12;

/** The outline of an element, or of the page. */
export function outline(root: Element | undefined, { interactive, text, maxChars }: OutlineOptions): Outline {
  let placed = withoutEchoes(leadFirst(place([root ? readPart(root) : readPage()])));
  if (text) placed = matching(placed, fold(text));
  if (interactive) placed = placed.flatMap((entry) => (entry.line.element ? { ...entry, depth: 0 } : []));
  const frames = placed.flatMap(({ line: { role, element } }, line) =>
    role === 'iframe' ? { line, id: frameIdOf(element as HTMLIFrameElement) } : [],
  );
  return { ...excerpt(placed, maxChars), frames };
}

/** The start of the page's outline, and whether frames have content to add to it. */
export function outlineStart(maxChars: number): Excerpt & { frames: boolean } {
  const placed = withoutEchoes(leadFirst(place([readPage()])));
  return { ...excerpt(placed, maxChars), frames: placed.some(({ line }) => line.role === 'iframe') };
}

/** A select that is asked for by itself lists every option. */
function readPart(root: Element): Block {
  const block = read(root);
  if (isTag(root, 'select')) {
    for (const option of root.options)
      block.parts.push({ ...controlLine(option, 'option', tidy(option.label)), depth: 1 });
  }
  return block;
}

function matching(placed: Placed[], wanted: string): Placed[] {
  const items = Map.groupBy(placed, ({ item }) => item);
  const kept = new Set<Placed>();
  for (const entry of placed) {
    const { line, item } = entry;
    if (line.role === 'iframe') kept.add(entry);
    if (!fold(wordingOf(line)).includes(wanted) && !fold(line.name).includes(wanted)) continue;
    const fellows = items.get(item)!;
    for (const each of item && fellows.length <= ITEM_LINES ? fellows : [entry]) kept.add(each);
  }
  // What the lines were nested in is gone, so only an item keeps its shape.
  return placed
    .filter((entry) => kept.has(entry))
    .map((entry) => {
      const first = entry.item && items.get(entry.item)![0]!;
      return { ...entry, depth: first && kept.has(first) ? Math.max(0, entry.depth - first.depth) : 0 };
    });
}
