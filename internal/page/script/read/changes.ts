// What an action changed, as outline lines.

import { type Block, type Excerpt, excerpt, leadFirst, place, type Placed, withoutEchoes } from './blocks.ts';
import { wordingOf } from './lines.ts';
import { type Edit, Model } from './model.ts';
import { read } from './reader.ts';
import { shorten } from './strings.ts';
import { pageElement } from './tree.ts';

const POPUPS = new Set(['alertdialog', 'dialog', 'listbox', 'menu']);
const GONE_LISTED = 3;
const GONE_LENGTH = 80;

let model: Model | undefined;
/** The model has caught up with the page since the running script last yielded. */
let isCurrent = false;

/** Starts afresh: whatever has changed until now is not reported. The first call reads the whole document. */
export function watchChanges(): void {
  if (model) model.skip();
  else model = new Model();
  isCurrent = true;
  queueMicrotask(() => (isCurrent = false));
}

/** Every control that the outline has listed by this role and name, if that is known without reading the page. */
export const listedAs = (role: string, name: string): ReadonlySet<Element> | undefined =>
  isCurrent ? model?.roster.get(role, name) : undefined;

/** Reads the whole page. The first reading also serves as the one that changes are measured from. */
export function readPage(): Block {
  return model ? read(pageElement()) : (model = new Model()).page;
}

/**
 * What changed since the last call or watchChanges; in a document not yet read, the start of its outline.
 * Only `withHabitual` does it hold the lines that the page keeps changing by itself.
 */
export function takeChanges(maxChars: number, withHabitual = false): Excerpt {
  if (!model) return excerpt(withoutEchoes(leadFirst(place([readPage()]))), maxChars);
  const edits = model.takeEdits(withHabitual);
  const added = withoutEchoes(leadFirst(edits.flatMap((edit) => outdent(edit.added))));
  const gone = goneLines(edits, added);
  const { lines, more } = excerpt(added, maxChars - gone.join('\n').length);
  return { lines: [...gone, ...lines], more };
}

function outdent(placed: Placed[]): Placed[] {
  let margin = Infinity;
  return placed.map((entry) => ({ ...entry, depth: entry.depth - (margin = Math.min(margin, entry.depth)) }));
}

/** Names each popup that closed and, unless as much came in its place, whatever else went. */
function goneLines(edits: Edit[], added: Placed[]): string[] {
  const present = new Set(added.flatMap(({ line }) => [wordingOf(line), line.element ?? '']));
  const isGone = ({ line }: Placed): boolean =>
    !present.has(wordingOf(line)) && !(line.element && present.has(line.element));
  const lost = edits.map(({ removed }) => removed.filter(isGone));
  const shrank = edits.reduce((sum, { removed }) => sum + removed.length, 0) > added.length;
  const notes = lost.flatMap((lines, i) => {
    const popup = lines.find(({ line }) => POPUPS.has(line.role));
    if (popup) return shorten(wordingOf({ ...popup.line, rest: '' }), GONE_LENGTH).replace(/:$/, '');
    if (!shrank || lines.length <= edits[i]!.added.length) return [];
    const telling = lines.find(({ line }) => line.name) ?? lines[0]!;
    return shorten(wordingOf(telling.line), GONE_LENGTH) + (lines.length > 1 ? ` (${lines.length} lines)` : '');
  });
  if (notes.length > GONE_LISTED) notes.splice(GONE_LISTED, Infinity, `${notes.length - GONE_LISTED} more parts`);
  return notes.map((note) => `gone: ${note}`);
}
