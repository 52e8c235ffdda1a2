// The tree as it is drawn: through slots and open shadow roots.
import { find, parentOf } from '../read/index.ts';

export type Frame = HTMLIFrameElement | HTMLFrameElement;

/** The element and its ancestors, innermost first. */
export function lineage(element: Element): Element[] {
  const line: Element[] = [];
  for (let at: Element | null = element; at; at = parentOf(at)) line.push(at);
  return line;
}

export const closest = (element: Element, css: string): Element | undefined =>
  lineage(element).find((at) => at.matches(css));

export const contains = (outer: Element, inner: Element): boolean => lineage(inner).includes(outer);

export const queryAll = <E extends Element>(css: string): E[] => find({ css }).elements as E[];

export const within = (outer: Element, css: string): Element[] => queryAll(css).filter((e) => contains(outer, e));

/** The document's frames. Shadow roots are searched only if those outside them are not as many as Go knows of. */
export function allFrames(known: number): Frame[] {
  const light = [...document.getElementsByTagName('iframe')];
  return light.length === known ? light : queryAll('iframe, frame');
}

export const isFrame = (element: Element): element is Frame => element.matches('iframe, frame');

export const labelsOf = (element: Element): HTMLLabelElement[] => [...((element as HTMLInputElement).labels ?? [])];

export function focused(): Element | null {
  let element = document.activeElement;
  while (element?.shadowRoot?.activeElement) element = element.shadowRoot.activeElement;
  return element;
}

export function elementAt(x: number, y: number): Element | null {
  let element = document.elementFromPoint(x, y);
  while (element?.shadowRoot) {
    const inner = element.shadowRoot.elementFromPoint(x, y);
    if (!inner || inner === element) break;
    element = inner;
  }
  return element;
}
