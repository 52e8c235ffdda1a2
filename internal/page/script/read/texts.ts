// Which texts the document has only once. The first question reads all of it, and later ones only what changed.

/** A page that changes more nodes than this is read again when it is next asked about, which also frees those that went. */
const MOST_CHANGES = 5000;

let alike: Map<string, Text[]> | undefined;
let changes = 0;
let observer: MutationObserver | undefined;

export function textNodesIn(root: Node): Text[] {
  if (root instanceof Text) return [root];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  const nodes: Text[] = [];
  while (walker.nextNode()) nodes.push(walker.currentNode as Text);
  return nodes;
}

/** The text as XPath's normalize-space leaves it. */
export const spaced = ({ data }: Text): string => data.replace(/[ \t\r\n]+/g, ' ').replace(/^ | $/g, '');

export function isOnlyOne(node: Text): boolean {
  observer ??= new MutationObserver(note);
  note(observer.takeRecords());
  if (!alike) {
    alike = Map.groupBy(textNodesIn(document), spaced);
    changes = 0;
    observer.observe(document, { subtree: true, childList: true, characterData: true });
  }
  const text = spaced(node);
  return !alike.get(text)?.some((other) => other !== node && document.contains(other) && spaced(other) === text);
}

function note(records: MutationRecord[]): void {
  const roots = records.flatMap(({ type, target, addedNodes }) => (type === 'childList' ? [...addedNodes] : [target]));
  for (const node of roots.flatMap(textNodesIn)) {
    if (!alike || ++changes > MOST_CHANGES) {
      alike = undefined;
      return observer?.disconnect();
    }
    const text = spaced(node);
    if (!alike.get(text)?.push(node)) alike.set(text, [node]);
  }
}
