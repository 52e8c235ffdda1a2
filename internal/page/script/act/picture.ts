// What screenshots and prints need from a document.
import { isConcealed, pageElement } from '../read/index.ts';
import { type Selector, identify, pick } from './locate.ts';
import { requireShown } from './reach.ts';
import { queryAll } from './tree.ts';
import { nextFrame } from './wait.ts';

/** Scrolls an element into view, and returns its box in the viewport. */
export async function frameElement({ selector }: { selector: Selector }): Promise<object> {
  const element = pick(selector);
  requireShown(element);
  const { top, left } = element.getBoundingClientRect();
  element.scrollIntoView({ block: 'nearest', inline: 'nearest', behavior: 'instant' });
  const scrolled = element.getBoundingClientRect();
  if (scrolled.top !== top || scrolled.left !== left) await nextFrame();
  const { x, y, width, height } = element.getBoundingClientRect();
  return { ...identify(element, selector), x, y, width, height };
}

export function measure(): object {
  const { scrollWidth, scrollHeight } = document.scrollingElement ?? pageElement();
  return {
    x: scrollX,
    y: scrollY,
    width: scrollWidth,
    height: scrollHeight,
    viewWidth: innerWidth,
    viewHeight: innerHeight,
  };
}

/** The document as HTML, with its open shadow roots and with no password in it. */
export function source(): string {
  const root = pageElement();
  const shadowRoots = queryAll('*').flatMap(({ shadowRoot }) => shadowRoot ?? []);
  const bare = (element: Element): string => (element.cloneNode() as Element).outerHTML;
  let html = bare(root).replace(/<\/[^<]+$/, (end) => root.getHTML({ shadowRoots }) + end);
  for (const input of queryAll('input[value]')) {
    if (!input.matches('[type=password]') && !isConcealed(input)) continue;
    const emptied = input.cloneNode() as Element;
    emptied.removeAttribute('value');
    html = html.replaceAll(input.outerHTML, () => emptied.outerHTML);
  }
  return (document.doctype ? `<!doctype ${document.doctype.name}>\n` : '') + html;
}
