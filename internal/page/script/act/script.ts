// Learns that a caller's script is about to run, from the wrapper around it. That saves a round trip.
import { SCRIPT } from '../channel.ts';
import { noteScript } from './secrets.ts';
import { type Start, begin, noteScripted } from './settle.ts';

export function listenForScripts(): void {
  window.addEventListener(SCRIPT, hearScript, true);
}

function hearScript(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
  noteScript({});
  begin(JSON.parse((event as CustomEvent<string>).detail) as Start | undefined);
  noteScripted();
}
