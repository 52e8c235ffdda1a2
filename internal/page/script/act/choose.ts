// Fields whose value is picked, not typed. Their pickers are drawn outside the page, so the value is set directly.
import { describe, fold, tidy } from '../read/index.ts';
import { Problem } from './problem.ts';
import { refuse } from './reach.ts';

const LISTED = 30;
const FORMATS: Record<string, string> = {
  date: '2031-03-09',
  time: '14:30',
  'datetime-local': '2031-03-09T14:30',
  month: '2031-03',
  week: '2031-W10',
  color: '#ff8800',
  range: '5',
  number: '42.5',
};

export const isPicked = (field: Element): field is HTMLInputElement =>
  field instanceof HTMLInputElement && field.type in FORMATS && field.type !== 'number';

/** Refuses text that an input of this type cannot hold, before the field is touched. */
export function requireFormat(input: HTMLInputElement, text: string): void {
  const example = FORMATS[input.type];
  if (!example) return;
  const probe = Object.assign(document.createElement('input'), { type: input.type, value: text });
  const fits =
    input.type === 'range'
      ? text !== '' && isFinite(+text)
      : input.type === 'color'
        ? CSS.supports('color', text)
        : probe.value !== '' || text === '';
  if (!fits) throw new Problem('invalid_argument', `${describe(input)} takes a value such as ${example}.`);
}

export function setValue(input: HTMLInputElement, text: string): void {
  input.value = text;
  announce(input);
}

/** The options that the text names by label or value. A multiple select takes several, with commas between. */
export function optionsFor(select: HTMLSelectElement, text: string): HTMLOptionElement[] {
  const all = [...select.options].filter(({ hidden }) => !hidden);
  const named = (name: string): HTMLOptionElement | undefined => {
    const folded = fold(name);
    const tests: ((option: HTMLOptionElement) => boolean)[] = [
      ({ label }) => tidy(label) === tidy(name),
      ({ value }) => value === name,
      ({ label, value }) => fold(label) === folded || fold(value) === folded,
    ];
    const partial = all.filter(({ label }) => folded && fold(label).startsWith(folded + ' '));
    return tests.map((test) => all.find(test)).find(Boolean) ?? (partial.length === 1 ? partial[0] : undefined);
  };
  const names = select.multiple && !named(text) ? text.split(/[,\n]/).filter((name) => name.trim()) : [text];
  return names.map((name) => {
    const option = named(name);
    if (option?.matches(':disabled')) refuse(select, 'has that option, but it is disabled.');
    if (option) return option;
    const labels = all.slice(0, LISTED).map(({ label }) => JSON.stringify(tidy(label)));
    const rest = all.length > LISTED ? ` and ${all.length - LISTED} more` : '';
    throw new Problem(
      'not_found',
      `${describe(select)} has no such option. It has ${labels.join(', ') || 'none'}${rest}.`,
    );
  });
}

export function chooseOption(select: HTMLSelectElement, chosen: HTMLOptionElement[]): void {
  select.focus({ preventScroll: true });
  if (select.multiple) for (const option of select.options) option.selected = chosen.includes(option);
  else select.selectedIndex = chosen[0]?.index ?? -1;
  announce(select);
}

function announce(field: Element): void {
  field.dispatchEvent(new Event('input', { bubbles: true, composed: true }));
  field.dispatchEvent(new Event('change', { bubbles: true }));
}
