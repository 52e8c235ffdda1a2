// Scripts that an action adds. A busy Firefox tells Go of their requests late, and runs them well after they have come.

/** Those that were there before the action, or have run or failed. */
const seen = new WeakSet<EventTarget>();
let heard: (() => void) | undefined;

function hear({ target }: Event): void {
  if (target instanceof HTMLLinkElement) stir();
  if (!(target instanceof HTMLScriptElement)) return;
  seen.add(target);
  heard?.();
  stir();
}

/** When the page last changed, or took in a script or link element. */
let stirredAt = 0;
let stirred: (() => void) | undefined;
let observer: MutationObserver | undefined;

/** The page's own list of resources stops at 250, so they are observed. */
let resources: PerformanceObserver | undefined;
let codeCameAt = -1;

function noteCode(entries: PerformanceEntry[]): void {
  for (const { initiatorType, responseEnd } of entries as PerformanceResourceTiming[]) {
    if (/^(script|other|link)$/.test(initiatorType)) codeCameAt = Math.max(codeCameAt, responseEnd);
  }
}

function stir(): void {
  stirredAt = performance.now();
  stirred?.();
}

/**
 * Nothing announces that an `import()` has run, but the page then changes. Resolves when it does, unless it has since
 * the code came. That is taken to be `unlisted` if the page has not been told of it yet.
 */
export function runningImport(began: number, unlisted: number): Promise<void> | undefined {
  noteCode(resources?.takeRecords() ?? []);
  const came = codeCameAt >= began ? codeCameAt : unlisted;
  return stirredAt > came ? undefined : new Promise((resolve) => (stirred = resolve));
}

export function watchScripts(): void {
  for (const script of document.scripts) seen.add(script);
  for (const type of ['load', 'error']) document.addEventListener(type, hear, true);
  if (!resources) {
    resources = new PerformanceObserver((list) => noteCode(list.getEntries()));
    resources.observe({ type: 'resource' });
  }
  observer ??= new MutationObserver(stir);
  observer.observe(document, { subtree: true, childList: true, attributes: true, characterData: true });
}

/** Resolves once the new scripts have run, if there are any. It never does for one that was added as markup. */
export function arrivingScripts(): Promise<void> | undefined {
  const arriving = [...document.scripts].filter((script) => script.src !== '' && !seen.has(script));
  if (!arriving.length) return undefined;
  return new Promise((resolve) => (heard = () => void (arriving.every((script) => seen.has(script)) && resolve())));
}
