// Learns that a caller's script begins and ends, from the wrapper around it. That saves two round trips.
import { SCRIPT, SCRIPT_END } from '../channel.ts';
import { expectFollower } from './cue.ts';
import { noteScript } from './secrets.ts';
import { type Start, begin, noteScripted } from './settle.ts';

/** The wrapper sends the same announcement before the script and after it. */
let running: { announcement: string; giveCue: (goesOn: boolean) => void } | undefined;

export function listenForScripts(): void {
  window.addEventListener(SCRIPT, hearScript, true);
  window.addEventListener(SCRIPT_END, hearEnd, true);
}

function hearScript(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
  const announcement = (event as CustomEvent<string>).detail;
  const { start, cue } = JSON.parse(announcement) as { start?: Start; cue: number };
  running = { announcement, giveCue: expectFollower(cue) };
  noteScript({});
  begin(start);
  noteScripted();
}

function hearEnd(event: Event): void {
  event.stopImmediatePropagation();
  if (running?.announcement === (event as CustomEvent<string>).detail) running.giveCue(true);
}
