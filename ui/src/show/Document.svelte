<script lang="ts">
  import { Lexer } from 'marked';
  import type { Document, JSONSchema } from '../api/schema.gen.ts';
  import type { Host } from './host.svelte.ts';
  import Markdown from './Markdown.svelte';

  const { host, uri, document }: { host: Host; uri: string; document: Document | JSONSchema } = $props();
  const frontMatter = /^---\r?\n[^]*?\n---\r?\n/;

  /** A web link is the host's to open. Any other leads to a resource. */
  function follow(href: string): void {
    const target = new URL(href, uri);
    target.hash = '';
    void (/^https?:$/.test(target.protocol) ? host.openLink(href) : host.open(target.href));
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard scrolls what has the focus) -->
<section class="prose padded" tabindex="0" aria-label="Document">
  {#if typeof document.text === 'string'}
    <Markdown tokens={Lexer.lex(document.text.replace(frontMatter, ''))} {follow} />
  {:else}
    <pre><code>{JSON.stringify(document, null, 2)}</code></pre>
  {/if}
</section>

<style>
  section {
    max-height: 36rem;
    overflow-y: auto;
    outline-offset: -2px;
  }
</style>
