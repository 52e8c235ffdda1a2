import { message } from '../parts/format.ts';
import { Refusal } from './client.ts';

interface Stream<Event> {
  open: (signal: AbortSignal) => Promise<ReadableStream<Uint8Array<ArrayBuffer>> | null>;
  handle: (event: Event) => void;
  /** Is told why the stream broke, and '' once it runs. */
  report: (problem: string) => void;
}

/**
 * Follows server-sent events, and connects again when they break off. It returns the way to stop.
 * EventSource cannot send a bearer header.
 */
export function follow<Event>({ open, handle, report }: Stream<Event>): () => void {
  const stop = new AbortController();
  const { signal } = stop;

  async function run(): Promise<void> {
    for (let pause = 500; !signal.aborted; pause = Math.min(2 * pause, 8000)) {
      try {
        const body = await open(signal);
        report('');
        pause = 500;
        if (body) await read(body, handle);
      } catch (failure) {
        if (!signal.aborted) report(failure instanceof Refusal ? message(failure) : 'The connection broke.');
      }
      await new Promise((resume) => setTimeout(resume, pause));
    }
  }

  void run();
  return () => stop.abort();
}

/** The server writes each event's JSON on one line. */
async function read<Event>(body: ReadableStream<BufferSource>, handle: (event: Event) => void): Promise<void> {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  let unfinished = '';
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const lines = (unfinished + chunk.value).split('\n');
    unfinished = lines.pop() ?? '';
    for (const line of lines) if (line.startsWith('data:')) handle(JSON.parse(line.slice(5)) as Event);
  }
}

/** Makes a function that runs action soon, once however often it is called meanwhile. A flood then costs few draws. */
export function batched(action: () => void): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  return () => {
    timer ??= setTimeout(() => {
      timer = undefined;
      action();
    }, 150);
  };
}
