<!-- @component What Console and Network share: the toolbar, the captured and the live rows, and the footer. -->
<script lang="ts" generics="Row extends { seq: number }, Option extends string">
  import type { Snippet } from 'svelte';
  import type { CaptureState } from '../../api/schema.gen.ts';
  import Choice from '../../parts/Choice.svelte';
  import Empty from '../../parts/Empty.svelte';
  import Failure from '../../parts/Failure.svelte';
  import { count, dotted, matches } from '../../parts/format.ts';
  import { notKept } from '../../views/capture.ts';
  import { feedback } from '../feedback.svelte.ts';
  import { Load } from '../load.svelte.ts';
  import Loaded from '../Loaded.svelte';
  import { Tail } from './tail.svelte.ts';

  interface Props {
    key: string;
    kind: 'console' | 'network';
    options: Record<Option | 'all', string>;
    /** Reads one part of the captured rows, newest first. */
    read: (option: Option | 'all', query: { pages: number; before?: number }) => Promise<[CaptureState, Row[]]>;
    /** Does for a live row what the server does for a captured one. */
    passes: (row: Row, option: Option | 'all') => boolean;
    /** What the filter box searches. */
    text: (row: Row) => string;
    clear: () => Promise<unknown>;
    tools?: Snippet;
    /** Draws rows, given newest first. */
    children: Snippet<[Row[]]>;
  }
  const { key, kind, options, read, passes, text, clear, tools, children }: Props = $props();
  const [noun, search] = $derived(kind === 'console' ? ['message', 'Filter messages'] : ['request', 'Filter URLs']);

  const step = 200;
  let limit = $state(step);
  let option = $state<Option | 'all'>('all');
  let filter = $state('');
  let pages = $state(1);
  let mode = $state<'captured' | 'live'>('captured');

  const tail = $derived(mode === 'live' ? new Tail<Row>() : undefined);
  $effect(() => tail?.start(key, kind));

  // The buffer is small, and reading all of it lets the filter box search all of it.
  const captured = new Load(async () => {
    if (tail) return undefined;
    const [first, rows] = await read(option, { pages });
    for (let { older } = first; older;) {
      const [next, more] = await read(option, { pages, before: Number(new URL(older).searchParams.get('before')) });
      rows.push(...more);
      older = next.older;
    }
    return { rows, notKept: notKept(first) };
  }, 2000);

  const rows = $derived(tail?.rows.filter((row) => passes(row, option)) ?? captured.value?.rows ?? []);
  const found = $derived(rows.filter((row) => matches(filter, text(row))));

  function clearCaptured(): void {
    feedback.confirm({
      title: `Clear the captured ${noun}s?`,
      goes: `They go for the agent too: workspace://${kind} will be empty.`,
      stays: 'Capture stays on, and exported HAR files stay.',
      verb: `Clear ${noun}s`,
      action: () => clear().then(captured.reload),
    });
  }
</script>

{#snippet list()}
  {#if found.length}
    <!-- svelte-ignore a11y_no_noninteractive_tabindex (the keyboard scrolls what has the focus) -->
    <section class={kind} tabindex="0" aria-label="Rows">
      {@render children(found.slice(0, limit))}
      {#if found.length > limit}<button class="more" onclick={() => (limit += step)}>Show older</button>{/if}
    </section>
  {:else if filter || option !== 'all'}
    <Empty title="No {noun} matches" />
  {:else if tail}
    <Empty title="Waiting for {noun}s">They show here as they happen. The server keeps nothing for this view.</Empty>
  {:else}
    <Empty title="No {noun}s" />
  {/if}
{/snippet}

<div class="card">
  <header>
    <button onclick={() => (tail ? tail.clear() : clearCaptured())}>Clear</button>
    <Choice label="Show" {options} bind:value={option} />
    <input type="search" aria-label={search} placeholder={search} bind:value={filter} />
    {#if !tail}
      <select aria-label="Pages" bind:value={pages}>
        <option value={1}>This page</option>
        {#each [2, 3, 4, 5] as n (n)}<option value={n}>Last {n} pages</option>{/each}
      </select>
    {/if}
    <span class="grow"></span>
    {@render tools?.()}
    {#if tail}<button onclick={() => tail.toggle()}>{tail.paused ? 'Resume' : 'Pause'}</button>{/if}
    <Choice label="Source" options={{ captured: 'Captured', live: 'Live' }} bind:value={mode} />
  </header>
  {#if tail}
    {#if tail.problem}<div class="padded"><Failure error={tail.problem} /></div>{/if}
    {@render list()}
    <footer>
      {dotted(
        tail.paused ? 'Paused' : tail.problem === '' ? 'Live' : 'Connecting',
        count(tail.total, noun),
        tail.unseen && `${tail.unseen.toLocaleString('en')} new`,
      )}
      {#if tail.dropped}<span class="pill warn">{tail.dropped.toLocaleString('en')} dropped</span>{/if}
    </footer>
  {:else}
    <Loaded load={captured}>{@render list()}</Loaded>
    <footer>{dotted(count(rows.length, noun), ...(captured.value?.notKept ?? []), `workspace://${kind}`)}</footer>
  {/if}
</div>

<style>
  section {
    max-height: max(20rem, 100dvh - 23.5rem);
    overflow-y: auto;
    outline-offset: -2px;
  }
  /* Scrolls from the bottom, so the newest message stays in view. */
  .console {
    display: flex;
    flex-direction: column-reverse;
  }
</style>
