// Go may send a command right behind the one that it depends on, which saves a round trip.
// The second runs only if the first gives it its cue.
import { inTime } from './wait.ts';

/** After this long, one more round trip is nothing, and Go asks again when it is ready. */
const PATIENCE_MS = 1000;

interface Cue extends PromiseWithResolvers<boolean> {
  number: number;
}

let latest: Cue | undefined;

/** Begins a command that a follower with this number may wait for. An earlier command's follower will not run. */
export function expectFollower(number: number): (goesOn: boolean) => void {
  latest?.resolve(false);
  latest = { number, ...Promise.withResolvers<boolean>() };
  return latest.resolve;
}

/** Waits for the command that this one follows, and says whether to run. */
export async function isCued(number: number): Promise<boolean> {
  const cue = latest;
  return cue?.number === number && (await inTime(PATIENCE_MS, cue.promise)) && (await cue.promise) && latest === cue;
}
