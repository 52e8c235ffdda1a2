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
  const labels = all.map(({ label }) => label);
  const values = all.map(({ value }) => value);
  const named = (name: string): HTMLOptionElement | undefined => all[labelled(labels, name, values)];
  const names = select.multiple && !named(text) ? text.split(/[,\n]/).filter((name) => name.trim()) : [text];
  return names.map((name) => {
    const option = named(name);
    if (option?.matches(':disabled')) refuse(select, 'has that option, but it is disabled.');
    if (option) return option;
    throw noSuchOption(select, labels, false);
  });
}

/** The place of the option that the text names: by its label or value, or else by the first words of one label. */
export function labelled(labels: string[], text: string, values: string[] = []): number {
  const folded = fold(text);
  const partial = labels.flatMap((label, i) => (folded && fold(label).startsWith(folded + ' ') ? i : []));
  const places = [
    labels.findIndex((label) => tidy(label) === tidy(text)),
    values.indexOf(text),
    labels.findIndex((label) => fold(label) === folded),
    values.findIndex((value) => fold(value) === folded),
    ...(partial.length === 1 ? partial : []),
  ];
  return places.find((place) => place >= 0) ?? -1;
}

export function noSuchOption(field: Element, labels: string[], final: boolean): Problem {
  const listed = labels.slice(0, LISTED).map((label) => JSON.stringify(tidy(label)));
  const rest = labels.length > LISTED ? ` and ${labels.length - LISTED} more` : '';
  const message = `${describe(field)} has no such option. It has ${listed.join(', ') || 'none'}${rest}.`;
  return new Problem('not_found', message, final);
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
