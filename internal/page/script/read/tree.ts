// The flat tree: the document as it is drawn, with open shadow roots entered and slots filled.

export type Root = Document | ShadowRoot;

// Reading these from Node each time is slow in Firefox's sandbox.
const ELEMENT_NODE = 1;
const TEXT_NODE = 3;

const SOURCE_TAGS = new Set(['script', 'style', 'template', 'noscript', 'head', 'title', 'desc', 'defs', 'datalist']);
const OPAQUE_TAGS = new Set(['iframe', 'frame', 'video', 'audio', 'canvas', 'textarea', 'select', 'progress', 'meter']);

export const isElement = (node: Node): node is Element => node.nodeType === ELEMENT_NODE;
export const isText = (node: Node): node is Text => node.nodeType === TEXT_NODE;

export function isTag<Tag extends keyof HTMLElementTagNameMap>(
  element: Element,
  tag: Tag,
): element is HTMLElementTagNameMap[Tag] {
  return element.localName === tag;
}

export const isFrame = (element: Element): boolean => element.localName === 'iframe' || element.localName === 'frame';

/** Whether the element holds code or metadata, which is never drawn. */
export const isSource = (element: Element): boolean => SOURCE_TAGS.has(element.localName);

/** Whether the browser draws something of its own in place of the element's children. */
export const isOpaque = (element: Element): boolean => OPAQUE_TAGS.has(element.localName);

export const rootOf = (element: Element): Root => element.getRootNode() as Root;

let blank: Element | undefined;

/** The element that holds the whole page. A document has none until its first bytes are parsed. */
export const pageElement = (): Element => document.documentElement ?? (blank ??= document.createElement('html'));

export function childrenOf(element: Element): Node[] {
  const children = isTag(element, 'slot') ? element.assignedNodes() : [];
  if (children.length) return children;
  for (let child = (element.shadowRoot ?? element).firstChild; child; child = child.nextSibling) children.push(child);
  return children;
}

/** Like childrenOf, less what the element folds away or draws over. */
export function drawnChildrenOf(element: Element): Node[] {
  if (isOpaque(element)) return [];
  const children = childrenOf(element);
  if (!isTag(element, 'details') || element.open) return children;
  return children.filter((child) => isElement(child) && isTag(child, 'summary'));
}

/** The parent element, or the host for a shadow root's child. */
export function ownerOf(node: Node): Element | null {
  return node.parentElement ?? (node.parentNode instanceof ShadowRoot ? node.parentNode.host : null);
}

export const parentOf = (element: Element): Element | null => element.assignedSlot ?? ownerOf(element);

/** The element whose attributes, children or text a mutation changed. */
export function changedBy({ type, target }: MutationRecord): Element | null {
  const node = type === 'characterData' ? target.parentNode : target;
  return node instanceof ShadowRoot ? node.host : node && isElement(node) ? node : null;
}

/** The element itself or its nearest ancestor that passes the test. */
export function closest(element: Element | null, test: (element: Element) => boolean): Element | null {
  while (element && !test(element)) element = parentOf(element);
  return element;
}

/** Every element of the document and its open shadow roots; a shadow root's elements follow its host. */
export function allElements(root: Root = document, found: Element[] = []): Element[] {
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_ELEMENT);
  for (let node = walker.nextNode(); node; node = walker.nextNode()) {
    const element = node as Element;
    found.push(element);
    if (element.shadowRoot) allElements(element.shadowRoot, found);
  }
  return found;
}

/** The elements that an attribute such as aria-labelledby names. */
export function referencedBy(element: Element, attribute: string): Element[] {
  const ids = element.getAttribute(attribute);
  if (!ids || !element.isConnected) return [];
  return ids.split(/\s+/).flatMap((id) => rootOf(element).getElementById(id) ?? []);
}
