import type { CaptureState, ConsoleLevel, NetworkFilter } from '../api/schema.gen.ts';

export const levels: Record<ConsoleLevel, string> = { all: 'All', error: 'Errors', warn: 'Warnings' };
export const requestKinds: Record<NetworkFilter, string> = { all: 'All', xhr: 'XHR/fetch', failed: 'Failed' };

/** Such as "19 static not kept". */
export function notKept(log: CaptureState): string[] {
  return Object.entries(log.not_kept ?? {}).flatMap(([kind, n]) => (n ? [`${n} ${kind} not kept`] : []));
}
