import { createContext } from 'svelte';
import { SvelteMap } from 'svelte/reactivity';
import type { WorkspaceEvent, WorkspaceRow } from '../api/schema.gen.ts';
import { api, data } from './client.ts';
import { Load } from './load.svelte.ts';
import { batched, follow } from './stream.ts';
import { isVisible } from './visible.ts';

/** The workspaces that the person may see: the list, with the rows that events have brought since it was asked for. */
export class Workspaces {
  /** Why events are not arriving. */
  offline = $state('');

  #events = 0;
  readonly #news = new SvelteMap<string, { row?: WorkspaceRow; event: number }>();
  readonly #unapplied = new Map<string, { row?: WorkspaceRow; event: number }>();

  // An expiry or a paused capture makes no event, so the list is also read now and then.
  readonly list = new Load(async () => {
    const event = this.#events;
    return { event, ...(await data(api.GET('/admin/workspaces'))) };
  }, 20_000);

  /** Live ones first. A call does not change the order, so cards keep still while agents work. */
  readonly rows = $derived.by(() => {
    const { workspaces = [], event: listed = 0 } = this.list.value ?? {};
    const rows = new Map(workspaces.map((row) => [row.key, row]));
    for (const [key, { row, event }] of this.#news) if (row && event > listed) rows.set(key, row);
    const opened = (row: WorkspaceRow): number => Date.parse(row.opened_at ?? '') || 0;
    return [...rows.values()].sort((a, b) => +b.live - +a.live || opened(b) - opened(a) || (a.key < b.key ? -1 : 1));
  });

  constructor() {
    const apply = batched(() => {
      for (const [key, news] of this.#unapplied) this.#news.set(key, news);
      this.#unapplied.clear();
    });
    // A browser has only six connections to a server, so a hidden tab gives its own up.
    $effect(() => {
      if (!isVisible()) return;
      return follow<WorkspaceEvent>({
        open: (signal) => data(api.GET('/admin/events', { signal, parseAs: 'stream' })),
        report: (problem) => (this.offline = problem),
        handle: ({ workspace, row }) => {
          if (workspace) this.#unapplied.set(workspace, { row, event: ++this.#events });
          else this.list.reload();
          apply();
        },
      });
    });
  }

  /** Makes the running effect run again when something happens in the workspace, or might have unseen. */
  track(key: string): void {
    this.#news.get(key);
    void this.list.value;
  }
}

export const [useWorkspaces, provideWorkspaces] = createContext<Workspaces>();
