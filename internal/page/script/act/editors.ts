// Code editors and terminals, which draw their own text and take input through a field that is out of sight.
import { contains, lineage, queryAll } from './tree.ts';

/** No person types into a box this small. */
const TINY = 3;

function isTiny(element: Element | null): boolean {
  const box = element?.getBoundingClientRect();
  return box !== undefined && Math.min(box.width, box.height) <= TINY;
}

function isOutOfSight(field: Element): boolean {
  if ((field as { editContext?: object }).editContext) return true;
  if (!(field instanceof HTMLTextAreaElement) || !field.checkVisibility({ visibilityProperty: true })) return false;
  const { position, opacity } = getComputedStyle(field);
  return position !== 'static' && (opacity === '0' || isTiny(field) || isClipped(field));
}

const isClipped = ({ parentElement: parent }: Element): boolean =>
  parent !== null && isTiny(parent) && getComputedStyle(parent).overflow === 'hidden';

/** The editor that a person sees and clicks, if the field only takes its input. */
export function editorOf(field: Element): Element | undefined {
  if (!isOutOfSight(field)) return undefined;
  const around = lineage(field).slice(1, 3);
  return around.find((at) => at !== document.body && at !== document.documentElement && !isTiny(at));
}

/** The field that takes the input of the editor which the element is, or is a line of. */
export function inputOf(element: Element): HTMLElement | undefined {
  const isLine = getComputedStyle(element).cursor === 'text';
  const inputs = queryAll<HTMLElement>('textarea, [role=textbox]').filter((field) => {
    const editor = editorOf(field);
    return editor && (contains(element, editor) || (isLine && contains(editor, element)));
  });
  return inputs.length === 1 ? inputs[0] : undefined;
}

/** Offers text as a paste, which an editor neither indents nor completes, and says whether the page took it. */
export function offerPaste(field: Element, text: string): boolean {
  const init = { clipboardData: new DataTransfer(), bubbles: true, cancelable: true, composed: true };
  init.clipboardData.setData('text/plain', text);
  // Firefox takes the text by these two names instead.
  const paste = new ClipboardEvent('paste', { ...init, dataType: 'text/plain', data: text } as ClipboardEventInit);
  let passedOn = false;
  const hear = (): void => void (passedOn = true);
  window.addEventListener('paste', hear);
  const cancelled = !field.dispatchEvent(paste);
  window.removeEventListener('paste', hear);
  return cancelled || !passedOn;
}
