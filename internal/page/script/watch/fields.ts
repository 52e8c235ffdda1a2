// Fields that a script sets, which neither an event nor a mutation announces.
import { Set, tell, wrap, wrapSetters } from './natives.ts';
import { FIELD_SET } from './witness.ts';

/** Bounds what is remembered about a page that is left to itself. */
const MOST_FIELDS = 1000;

const fields = new Set<Element>();

export function watchFields(): void {
  const note = (proceed: () => unknown, _: unknown[], field: Element): void => {
    proceed();
    if (field.isConnected && fields.size < MOST_FIELDS) fields.add(field);
  };
  const input = HTMLInputElement.prototype;
  wrapSetters(input, ['value', 'valueAsNumber', 'valueAsDate', 'checked', 'indeterminate', 'files'], note);
  wrap(input, ['setRangeText', 'stepUp', 'stepDown'], note);
  wrapSetters(HTMLTextAreaElement.prototype, ['value'], note);
  wrap(HTMLTextAreaElement.prototype, ['setRangeText'], note);
  wrapSetters(HTMLSelectElement.prototype, ['value', 'selectedIndex'], note);
  wrapSetters(HTMLOptionElement.prototype, ['selected'], note);
}

export function announceFields(question: Event): void {
  if (fields.size === MOST_FIELDS) question.preventDefault();
  else for (const field of fields) tell(FIELD_SET, '', field);
  fields.clear();
}
