// Requests, and the other work whose answer arrives in a later task.
import { Request, String, TypeError, URL, after, listen, setTimeout, wrap, wrapConstructor } from './natives.ts';
import { type Work, enter, finish, isOurs, noteFailure, noteRequest, release, start } from './work.ts';

const HISTORY_PATIENCE_MS = 500;

export function watchRequests(): void {
  wrap(window, ['fetch'], (proceed, [resource]) => {
    const promise = proceed();
    const work = startRequest(resource instanceof Request ? resource.url : resource);
    return after(promise, (outcome) => {
      // An opaque answer has status 0, and may be a failure. One that the page called off is none.
      const status = outcome instanceof TypeError ? 0 : (outcome as Response | undefined)?.status;
      if (status === 0 || status! >= 400) noteFailure(work);
      finish(work);
    });
  });
  watchXhr();

  // A fetch ends with its headers, so a body holds an action only if the page reads it.
  const readers = ['json', 'text', 'arrayBuffer', 'blob', 'bytes', 'formData'];
  wrap(Response.prototype, readers, untilSettled);
  wrap(Blob.prototype, readers, untilSettled);
  wrap(ReadableStreamDefaultReader.prototype, ['read'], untilSettled);
  wrap(
    window.SubtleCrypto?.prototype,
    ['digest', 'sign', 'encrypt', 'decrypt', 'importKey', 'deriveBits'],
    untilSettled,
  );

  wrap(FileReader.prototype, ['readAsText', 'readAsDataURL', 'readAsArrayBuffer'], (proceed, _, reader) => {
    proceed();
    untilEvent(reader, ['loadend']);
  });
  wrap(IDBDatabase.prototype, ['transaction'], (proceed) => untilEvent(proceed(), ['complete', 'abort']));
  wrap(IDBFactory.prototype, ['open'], (proceed) => untilEvent(proceed(), ['success', 'error', 'blocked']));
  // Firefox runs our tasks under a dialog, and would find the page at rest before it had told Go of that dialog.
  wrap(window, ['alert', 'confirm', 'prompt'], (proceed) => {
    const work = start(true);
    try {
      return proceed();
    } finally {
      release(work);
    }
  });
  // A move through the history shows only once the browser has answered, and never if there is nowhere to go.
  wrap(History.prototype, ['back', 'forward', 'go'], (proceed) => {
    proceed();
    const work = start(true);
    listen(window, 'popstate', () => release(work), { once: true });
    setTimeout(() => release(work), HISTORY_PATIENCE_MS);
  });
  wrap(Document.prototype, ['startViewTransition'], (proceed) => {
    const transition = proceed() as ViewTransition;
    const work = start(true);
    void transition.updateCallbackDone.catch(() => {}).then(() => release(work));
    return transition;
  });
}

function startRequest(address: unknown): Work {
  const url = URL.parse(String(address), document.baseURI);
  if (url) url.hash = '';
  // The rounds of a poll tend to differ only in a counter or a time.
  const work = start(true, () => (url ? url.pathname + url.search.replace(/\d+/g, '') : ''));
  if (url) noteRequest(work, url.href);
  return work;
}

function watchXhr(): void {
  const requests = new WeakMap<XMLHttpRequest, { url: unknown; work?: Work }>();
  // The first listener to be added runs ahead of the page's own.
  wrapConstructor<XMLHttpRequest>('XMLHttpRequest', (xhr) =>
    listen(
      xhr,
      'readystatechange',
      () => {
        const work = requests.get(xhr)?.work;
        if (!work || xhr.readyState !== xhr.DONE) return;
        if (xhr.status === 0 || xhr.status >= 400) noteFailure(work);
        finish(work);
        const leave = enter(isOurs(work));
        listen(xhr, 'loadend', leave, { once: true });
        // A request that is opened again, or synchronous, may end without that event.
        setTimeout(leave);
      },
      { capture: true },
    ),
  );
  wrap(XMLHttpRequest.prototype, ['open'], (proceed, [, url], xhr) => {
    const earlier = requests.get(xhr);
    if (earlier?.work) release(earlier.work);
    requests.set(xhr, { url });
    return proceed();
  });
  wrap(XMLHttpRequest.prototype, ['send'], (proceed, _, xhr) => {
    const request = requests.get(xhr);
    if (!request || request.work) return proceed();
    const work = (request.work = startRequest(request.url));
    try {
      return proceed();
    } catch (error) {
      release(work);
      throw error;
    }
  });
}

function untilSettled(proceed: () => unknown): unknown {
  const promise = proceed();
  const work = start(true);
  return after(promise, () => finish(work));
}

function untilEvent(target: unknown, types: string[]): unknown {
  const work = start(true);
  for (const type of types) listen(target as EventTarget, type, () => release(work));
  return target;
}
