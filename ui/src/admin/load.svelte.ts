import { message } from '../parts/format.ts';
import { isVisible } from './visible.ts';

/**
 * An answer from the server, kept current for as long as its component lasts. It is read again when state that
 * `read` uses changes, and `every` ms after an answer while the tab is visible. The old answer stays meanwhile.
 */
export class Load<T> {
  value = $state.raw<T>();
  error = $state('');

  #reloads = $state(0);
  #asked = 0;
  #answered = 0;

  constructor(read: () => Promise<T>, every?: number) {
    $effect(() => {
      void this.#reloads;
      if (every && !isVisible()) return;
      let current = true;
      void this.#take(read()).then(() => {
        if (every) setTimeout(() => current && this.reload(), every);
      });
      return () => (current = false);
    });
  }

  readonly reload = (): void => void this.#reloads++;

  async #take(answer: Promise<T>): Promise<void> {
    const turn = ++this.#asked;
    const [result] = await Promise.allSettled([answer]);
    if (turn < this.#answered) return;
    this.#answered = turn;
    if (result.status === 'fulfilled') this.value = result.value;
    this.error = result.status === 'fulfilled' ? '' : message(result.reason);
  }
}
