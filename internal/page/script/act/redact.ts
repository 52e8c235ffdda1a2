// Keeps text out of screenshots and prints, and leaves the page's own copy of it as it was.
import { queryAll } from './tree.ts';

const HIGHLIGHT = 'browserflow-secret';

/** A stretch of one text node. */
interface Piece {
  node: Text;
  start: number;
  end: number;
}

let redacted: string[] = [];
let bars: CSSStyleSheet | undefined;
let rewrites: MutationObserver | undefined;

/** The text nodes that may be drawn, in the document and then in each open shadow root. */
export function textNodes(): Text[] {
  const nodes: Text[] = [];
  for (const root of [document, ...queryAll('*').flatMap(({ shadowRoot }) => shadowRoot ?? [])]) {
    const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode as Text;
      if (!node.parentElement?.matches('script, style, noscript')) nodes.push(node);
    }
  }
  return nodes;
}

export const links = (): Attr[] => queryAll('a[href]').flatMap((link) => link.getAttributeNode('href') ?? []);

/** Finds the redacted spellings, each of which may span several nodes. */
function pieces(): Piece[] {
  const nodes = textNodes();
  const text = nodes.map(({ data }) => data).join('');
  const covered = new Uint8Array(text.length);
  for (const spelling of redacted) {
    for (let at = text.indexOf(spelling); at >= 0; at = text.indexOf(spelling, at + spelling.length)) {
      covered.fill(1, at, at + spelling.length);
    }
  }
  let offset = 0;
  return nodes.flatMap((node) => {
    const own = covered.subarray(offset, (offset += node.length));
    const found: Piece[] = [];
    for (let end = 0, start = own.indexOf(1); start >= 0; start = own.indexOf(1, end)) {
      end = own.indexOf(0, start);
      if (end < 0) end = own.length;
      found.push({ node, start, end });
    }
    return found;
  });
}

/** Hides these spellings in this document's pictures, until the next list takes their place. */
export function redact(spellings: string[]): void {
  redacted = spellings;
  addEventListener('beforeprint', redactForPrint);
  const ranges = drawBars();
  // A selection is drawn over every highlight.
  const selection = getSelection();
  if (selection?.type === 'Range' && ranges.some((range) => selection.containsNode(range.startContainer, true))) {
    selection.removeAllRanges();
  }
}

/** Draws a black bar in the place of each spelling. A highlight moves nothing, and changes no node. */
function drawBars(): Range[] {
  if (!bars) {
    bars = new CSSStyleSheet();
    bars.replaceSync(`::highlight(${HIGHLIGHT}) { color: transparent; background-color: black; text-shadow: none }`);
  }
  const ranges: Range[] = [];
  const highlight = new Highlight();
  highlight.priority = 2 ** 31 - 1;
  // Writing a text anew collapses the ranges in it, and a page may do that just ahead of the picture.
  rewrites?.disconnect();
  rewrites = new MutationObserver(() => ranges.some(({ collapsed }) => collapsed) && drawBars());
  for (const { node, start, end } of pieces()) {
    const range = new Range();
    range.setStart(node, start);
    range.setEnd(node, end);
    ranges.push(range);
    highlight.add(range);
    const root = node.getRootNode() as Document | ShadowRoot;
    adopt(root, bars);
    rewrites.observe(root, { childList: true, characterData: true, subtree: true });
  }
  CSS.highlights.set(HIGHLIGHT, highlight);
  return ranges;
}

function adopt(root: Document | ShadowRoot, sheet: CSSStyleSheet): void {
  // Firefox gives a sandbox this list only through the page's own view of the root.
  const sheets = ((root as { wrappedJSObject?: typeof root }).wrappedJSObject ?? root).adoptedStyleSheets;
  if (!sheets.includes(sheet)) sheets.push(sheet);
}

/** A PDF keeps the text under a bar, and each link's address, so both change for as long as the print takes. */
function redactForPrint(): void {
  const originals = new Map<Node, string | null>();
  const change = (node: Node, value: string): void => {
    if (!originals.has(node)) originals.set(node, node.nodeValue);
    node.nodeValue = value;
  };
  for (const { node, start, end } of pieces()) {
    change(node, node.data.slice(0, start) + '•'.repeat(end - start) + node.data.slice(end));
  }
  for (const link of links()) if (redacted.some((spelling) => link.value.includes(spelling))) change(link, '#');
  const restore = (): void => {
    for (const [node, value] of originals) node.nodeValue = value;
    drawBars();
  };
  addEventListener('afterprint', restore, { once: true });
}
