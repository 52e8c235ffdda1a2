// How page text is cleaned, compared and shortened.

/** Marks the place of a frame's content in a text. Cleaning removes it from what a page wrote. */
export const FRAME_MARK = '\0';

// Soft hyphens, zero-width spaces, direction marks and the private-use glyphs of icon fonts.
const UNREADABLE = /[\u00ad\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\p{Co}]/gu;
const UNTIDY = /[^ -~]| {2}/;

/** One well-formed line with single spaces. */
export function tidy(text: string): string {
  if (!UNTIDY.test(text)) return text.trim();
  return text
    .toWellFormed()
    .replace(UNREADABLE, '')
    .replace(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/** The text as it is, but well-formed and unable to pass for a frame. */
export const verbatim = (text: string): string => text.toWellFormed().replaceAll(FRAME_MARK, '');

/** The form in which texts are compared. */
export const fold = (text: string): string => tidy(text).toLowerCase().normalize();

/** A folded text without its spaces. */
export const squeeze = (text: string): string => fold(text).replaceAll(' ', '');

// What JSON leaves as it is, though it would break a line or turn it round.
const UNSETTLING = /[\u0085\u2028-\u202e\u2066-\u2069]/g;

export const quote = (text: string): string =>
  JSON.stringify(text).replace(UNSETTLING, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** Cuts between words only: half of a secret would get past the server's masking. */
export function shorten(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, Math.max(0, text.lastIndexOf(' ', length)))}…`;
}
