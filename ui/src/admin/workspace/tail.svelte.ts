import type { TailEvent } from '../../api/schema.gen.ts';
import { api, data } from '../client.ts';
import { batched, follow } from '../stream.ts';

/** How many rows the page keeps. */
const limit = 2000;

/** What a page logs or fetches from now on. */
export class Tail<Row extends { seq: number; id?: string }> {
  /** What is drawn, newest first. It stands still while paused. */
  rows = $state.raw<Row[]>([]);
  total = $state(0);
  /** Rows that came while paused. */
  unseen = $state(0);
  dropped = $state(0);
  paused = $state(false);
  /** Why rows are not arriving. It is undefined until the server answers. */
  problem = $state<string>();

  /** Oldest first. A request that is told of again takes the place of its earlier row. */
  readonly #kept = new Map<string | number, Row>();
  #received = 0;
  #numbered = 0;

  /** Follows until the function that it returns is called. */
  start(key: string, kind: 'console' | 'network'): () => void {
    const draw = batched(() => this.#draw());
    const params = { path: { key }, query: { kind } };
    return follow<TailEvent>({
      open: (signal) => data(api.GET('/admin/workspaces/{key}/tail', { params, signal, parseAs: 'stream' })),
      report: (problem) => (this.problem = problem),
      handle: ({ entry, request, dropped = 0 }) => {
        const row = (entry ?? request) as Row | undefined;
        if (row) this.#keep(row);
        this.dropped += dropped;
        draw();
      },
    });
  }

  toggle(): void {
    this.paused = !this.paused;
    this.#draw();
  }

  clear(): void {
    this.#kept.clear();
    this.rows = [];
    this.#received = this.total = this.unseen = this.dropped = 0;
  }

  #keep(row: Row): void {
    // The server's seq starts again with its process, and rows are told apart by it.
    const seq = this.#kept.get(row.id ?? '')?.seq ?? ++this.#numbered;
    const name = row.id ?? seq;
    if (!this.#kept.has(name)) this.#received++;
    this.#kept.set(name, { ...row, seq });
  }

  #draw(): void {
    for (const name of this.#kept.keys()) {
      if (this.#kept.size <= limit) break;
      this.#kept.delete(name);
    }
    if (!this.paused) {
      this.rows = [...this.#kept.values()].reverse();
      this.total = this.#received;
    }
    this.unseen = this.#received - this.total;
  }
}
