<!-- @component Markdown as elements, built from its tokens. No HTML is ever parsed: it shows as text. -->
<script lang="ts">
  import type { MarkedToken, Token } from 'marked';

  const { tokens, follow }: { tokens: Token[]; follow: (href: string) => void } = $props();
  const wrappers: Record<string, string> = { paragraph: 'p', blockquote: 'blockquote', strong: 'b', em: 'em' };
</script>

{#snippet draw(tokens: Token[])}
  {#each tokens as MarkedToken[] as token}
    {#if token.type === 'heading'}
      <svelte:element this={`h${Math.min(6, Math.max(2, token.depth))}`}>{@render draw(token.tokens)}</svelte:element>
    {:else if token.type === 'code'}
      <pre><code>{token.text}</code></pre>
    {:else if token.type === 'codespan' && /^skill:\/\/\S+\.md$/.test(token.text)}
      <button class="link clip" onclick={() => follow(token.text)}><code>{token.text}</code></button>
    {:else if token.type === 'codespan'}
      <code>{token.text}</code>
    {:else if token.type === 'link'}
      <button class="link" onclick={() => follow(token.href)}>{@render draw(token.tokens)}</button>
    {:else if token.type === 'list'}
      <svelte:element this={token.ordered ? 'ol' : 'ul'}>
        {#each token.items as item}<li>{@render draw(item.tokens)}</li>{/each}
      </svelte:element>
    {:else if token.type === 'table'}
      <table>
        <thead>
          <tr>
            {#each token.header as cell}<th>{@render draw(cell.tokens)}</th>{/each}
          </tr>
        </thead>
        <tbody>
          {#each token.rows as row}
            <tr>
              {#each row as cell}<td>{@render draw(cell.tokens)}</td>{/each}
            </tr>
          {/each}
        </tbody>
      </table>
    {:else if 'tokens' in token && token.tokens}
      <svelte:element this={wrappers[token.type] ?? 'span'}>{@render draw(token.tokens)}</svelte:element>
    {:else if 'text' in token}{token.text}{/if}
  {/each}
{/snippet}

{@render draw(tokens)}
