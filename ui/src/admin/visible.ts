import { on } from 'svelte/events';
import { createSubscriber } from 'svelte/reactivity';

const followVisibility = createSubscriber((update) => on(document, 'visibilitychange', update));

/** Whether anyone can see this tab. An effect that asks runs again when that changes. */
export function isVisible(): boolean {
  followVisibility();
  return !document.hidden;
}
