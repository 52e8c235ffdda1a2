<script lang="ts">
  import Ago from '../parts/Ago.svelte';
  import Empty from '../parts/Empty.svelte';
  import { browserName, count, dotted, matches } from '../parts/format.ts';
  import Pills from '../views/Pills.svelte';
  import Connect from './Connect.svelte';
  import Dialog from './Dialog.svelte';
  import Loaded from './Loaded.svelte';
  import { href } from './route.svelte.ts';
  import { useWorkspaces } from './workspaces.svelte.ts';

  const { withToken }: { withToken: boolean } = $props();
  const workspaces = useWorkspaces();
  const { rows } = $derived(workspaces);

  const step = 120;
  let limit = $state(step);
  let filter = $state('');
  let connecting = $state(false);
  const found = $derived(rows.filter((row) => matches(filter, row.name, row.title, row.url, row.owner)));
</script>

<div class="row">
  <div class="heading">
    <h1>Workspaces</h1>
    {#if rows.length}
      <p class="muted">{dotted(count(rows.length, 'workspace'), `${rows.filter((row) => row.live).length} live`)}</p>
    {/if}
  </div>
  {#if rows.length}
    <input type="search" aria-label="Filter workspaces" placeholder="Filter workspaces" bind:value={filter} />
    <button onclick={() => (connecting = true)}>Connect an agent</button>
  {/if}
</div>

<Loaded load={workspaces.list}>
  {#if !rows.length}
    <section class="card first">
      <header><h2>No workspaces yet. Connect an agent</h2></header>
      <Connect {withToken} />
    </section>
  {:else if !found.length}
    <Empty title="No workspace matches" />
  {:else}
    <ul aria-label="Workspaces">
      {#each found.slice(0, limit) as row (row.key)}
        <li class="card padded">
          <div class="row">
            <h2 class="clip"><a href={href('workspaces', row.key)}>{row.name}</a></h2>
            <Pills summary={row} />
          </div>
          <div>
            <p class={['clip', !row.live && 'muted']}>
              {row.problem ?? row.title ?? (row.live ? 'Untitled page' : 'No session is open')}
            </p>
            <p class="clip mono muted">{row.url}</p>
          </div>
          <p class="row muted small">
            <span class="grow clip">{dotted(browserName(row), row.owner)}</span>
            <Ago at={row.used_at} />
          </p>
        </li>
      {/each}
    </ul>
    {#if found.length > limit}<button class="more" onclick={() => (limit += step)}>Show more</button>{/if}
  {/if}
</Loaded>

{#if connecting}
  <Dialog title="Connect an agent" wide close={() => (connecting = false)}><Connect {withToken} /></Dialog>
{/if}

<style>
  .heading {
    flex: 1 1 14rem;
  }
  .first {
    max-width: 52rem;
  }
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(20rem, 100%), 1fr));
    gap: 1rem;
    padding: 0;
  }
  li {
    position: relative;
    display: grid;
    grid-template-rows: auto 1fr auto;
    gap: 0.7rem;
    min-height: 8.6rem;
  }
  li:hover,
  li:focus-within {
    border-color: var(--accent);
  }
  li h2 {
    margin-right: auto;
  }
  li a {
    color: inherit;
    text-decoration: none;
    outline: 0;
  }
  li:has(:focus-visible) {
    outline: 2px solid var(--accent);
  }
  /* The whole card is the link. */
  li a::after {
    content: '';
    position: absolute;
    inset: 0;
  }
</style>
