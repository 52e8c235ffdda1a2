import { Load } from '../load.svelte.ts';
import { route } from '../route.svelte.ts';
import { useWorkspaces } from '../workspaces.svelte.ts';

/** A Load that is also read again after each call in the workspace that is open. */
export function loadLive<T>(read: () => Promise<T>): Load<T> {
  const workspaces = useWorkspaces();
  const [, key = ''] = route.parts;
  return new Load(() => {
    workspaces.track(key);
    return read();
  });
}
