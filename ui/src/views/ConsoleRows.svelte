<script lang="ts">
  import type { ConsoleEntry } from '../api/schema.gen.ts';
  import { clock, dotted } from '../parts/format.ts';

  const { entries }: { entries: ConsoleEntry[] } = $props();
  const tones: Record<string, string> = { error: 'bad', warn: 'warn' };
</script>

<ol class="mono" aria-label="Console entries">
  {#each entries as entry (entry.seq)}
    <li class={tones[entry.level]}>
      <span class="muted wide-only">{clock(entry.at)}</span>
      <span class="level">{entry.level}</span>
      <div class="text grow">
        {#if entry.stack?.length}
          <details><summary>{entry.text}</summary>{entry.stack.join('\n')}</details>
        {:else}{entry.text}{/if}
      </div>
      <span class="source muted clip wide-only" title={entry.source}>
        {dotted(entry.from, entry.source?.replace(/^.*\/(?=[^:])/, ''))}
      </span>
    </li>
  {/each}
</ol>

<style>
  ol {
    padding: 0;
  }
  li {
    display: flex;
    gap: 0.9rem;
    padding: 0.35rem 0.9rem;
    background: var(--tone-soft);
  }
  li + li {
    border-top: 1px solid var(--line);
  }
  span {
    flex: none;
  }
  .level {
    width: 5ch;
    color: var(--tone, var(--muted));
  }
  .text {
    white-space: pre-wrap;
  }
  .source {
    max-width: 22%;
  }
</style>
