// The browser says why it will not send a form in a bubble that is no part of the page.
import { describe, isConcealed } from '../read/index.ts';
import { focused } from './tree.ts';

let invalid: HTMLInputElement | undefined;

export function watchValidity(): void {
  invalid = undefined;
  window.addEventListener('invalid', noteInvalid, true);
}

function noteInvalid({ target }: Event): void {
  invalid ??= target as HTMLInputElement;
}

/** What the bubble says, if one is showing: the browser then focuses the field. */
export function validityComplaint(): string | undefined {
  if (!invalid?.validationMessage || invalid !== focused()) return undefined;
  // The message may quote the value.
  return `${describe(invalid)}. ${isConcealed(invalid) ? '' : invalid.validationMessage}`.trim();
}
