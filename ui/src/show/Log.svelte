<!-- @component The frame around console or network rows. Its filter is a parameter of the resource's URI. -->
<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { CaptureState } from '../api/schema.gen.ts';
  import Choice from '../parts/Choice.svelte';
  import Empty from '../parts/Empty.svelte';
  import { count, dotted } from '../parts/format.ts';
  import { notKept } from '../views/capture.ts';
  import type { Host } from './host.svelte.ts';

  interface Props {
    host: Host;
    uri: string;
    log: CaptureState;
    rows: number;
    noun: string;
    parameter: string;
    options: Record<string, string>;
    children: Snippet;
  }
  const { host, uri, log, rows, noun, parameter, options, children }: Props = $props();
  const { older } = $derived(log);

  const chosen = (): string => new URL(uri).searchParams.get(parameter) ?? 'all';

  function choose(option: string): void {
    const next = new URL(uri);
    next.searchParams.set(parameter, option);
    next.searchParams.delete('before');
    void host.replace(next.href);
  }
</script>

{#if log.capture}
  <header><Choice label="Show" {options} bind:value={chosen, choose} /></header>
  {#if rows}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard scrolls what has the focus) -->
    <section tabindex="0" aria-label="Rows">{@render children()}</section>
  {:else}
    <Empty title="No {noun}s" />
  {/if}
  <footer>
    <span class="grow">{dotted(count(log.total ?? rows, noun), ...notKept(log))}</span>
    {#if older}<button onclick={() => host.open(older)}>Show older</button>{/if}
  </footer>
{:else}
  <Empty title="Capture is off">It starts with <code>{log.how}</code>.</Empty>
{/if}

<style>
  section {
    max-height: 28rem;
    overflow-y: auto;
    outline-offset: -2px;
  }
</style>
