// Scripts that an action adds. A busy Firefox tells Go of their requests late, and runs them well after they have come.

/** Those that were there before the action, or have run or failed. */
const seen = new WeakSet<EventTarget>();
let heard: (() => void) | undefined;

function hear({ target }: Event): void {
  if (!(target instanceof HTMLScriptElement)) return;
  seen.add(target);
  heard?.();
}

export function watchScripts(): void {
  for (const script of document.scripts) seen.add(script);
  for (const type of ['load', 'error']) document.addEventListener(type, hear, true);
}

/** Resolves once the new scripts have run, if there are any. It never does for one that was added as markup. */
export function arrivingScripts(): Promise<void> | undefined {
  const arriving = [...document.scripts].filter((script) => script.src !== '' && !seen.has(script));
  if (!arriving.length) return undefined;
  return new Promise((resolve) => (heard = () => void (arriving.every((script) => seen.has(script)) && resolve())));
}
