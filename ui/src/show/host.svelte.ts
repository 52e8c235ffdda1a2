import { App, applyDocumentTheme, type McpUiHostContext } from '@modelcontextprotocol/ext-apps';
import type { BodyPart, BodyResult, Failure, Shown } from '../api/schema.gen.ts';
import { message } from '../parts/format.ts';

type ToolResult = Awaited<ReturnType<App['callServerTool']>>;

/** The MCP host, and the trail of resources that the person has opened from the one that the model showed. */
export class Host {
  trail = $state.raw<Shown[]>([]);
  error = $state('');
  busy = $state(false);

  readonly #app = new App({ name: 'browserflow', version: '1' }, { availableDisplayModes: ['inline'] });

  async connect(): Promise<void> {
    const app = this.#app;
    app.addEventListener('toolresult', (result) => void this.#attempt(() => (this.trail = [shownIn(result)])));
    app.addEventListener('toolcancelled', () => (this.error = 'The call was cancelled.'));
    app.addEventListener('hostcontextchanged', followTheme);
    // Some hosts size the frame from the document's own height, and not from the notifications that App sends.
    new ResizeObserver(() => {
      document.documentElement.style.height = `${document.body.offsetHeight}px`;
    }).observe(document.body);
    await this.#attempt(() => app.connect());
    followTheme(app.getHostContext());
  }

  /** Drills down. */
  open(uri: string): Promise<void> {
    return this.#show(uri, this.trail);
  }

  /** Shows uri in the place of the current resource. */
  replace(uri: string): Promise<void> {
    return this.#show(uri, this.trail.slice(0, -1));
  }

  back(): Promise<void> {
    return this.#attempt(() => this.#follow(this.trail.slice(0, -1)));
  }

  openLink(url: string): Promise<void> {
    return this.#attempt(async () => {
      if ((await this.#app.openLink({ url })).isError) throw new Error('The host did not open the link.');
    });
  }

  async fetchBody(id: string, part: BodyPart, offset: number): Promise<BodyResult> {
    const result = await this.#app.callServerTool({ name: 'network_body', arguments: { id, part, offset } });
    const [fields = '{}', text] = textsIn(result);
    return { text, ...(JSON.parse(fields) as BodyResult) };
  }

  #show(uri: string, before: Shown[]): Promise<void> {
    return this.#attempt(async () => {
      this.#follow([...before, shownIn(await this.#app.callServerTool({ name: 'show', arguments: { uri } }))]);
    });
  }

  #follow(trail: Shown[]): void {
    this.trail = trail;
    if (!this.#app.getHostCapabilities()?.updateModelContext) return;
    const text = `The person is now looking at ${trail.at(-1)?.uri}`;
    // The view is right whether or not the model hears of it.
    this.#app.updateModelContext({ content: [{ type: 'text', text }] }).catch(() => {});
  }

  async #attempt(action: () => unknown): Promise<void> {
    this.busy = true;
    this.error = '';
    try {
      await action();
    } catch (failure) {
      this.error = message(failure);
    }
    this.busy = false;
  }
}

function followTheme(context: McpUiHostContext | undefined): void {
  if (context?.theme) applyDocumentTheme(context.theme);
}

/** A result's text blocks. It throws a failed call's error. */
function textsIn(result: ToolResult): string[] {
  const texts = result.content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  if (!result.isError) return texts;
  const [text = 'The call failed.'] = texts;
  // A refusal by the host itself is plain text.
  throw new Error(text.startsWith('{') ? (JSON.parse(text) as Failure).error : text);
}

function shownIn(result: ToolResult): Shown {
  const [text] = textsIn(result);
  if (!result.structuredContent) throw new Error(text);
  return result.structuredContent as Shown;
}
