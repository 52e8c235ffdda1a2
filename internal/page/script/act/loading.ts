// A document that has come only in part reads like a whole, shorter one.
import { eventInTime, nextTask } from './wait.ts';

/** Whether markup or deferred scripts are still to come. A document that a script writes and never closes is whole. */
export function isPartial(): boolean {
  if (document.readyState === 'complete') return false;
  const [timing] = performance.getEntriesByType('navigation') as PerformanceNavigationTiming[];
  return timing?.domContentLoadedEventEnd === 0 && timing.name.startsWith('http');
}

export async function awaitWhole({ budgetMs }: { budgetMs: number }): Promise<void> {
  if (isPartial()) await eventInTime(budgetMs, 'DOMContentLoaded');
  await nextTask();
}
