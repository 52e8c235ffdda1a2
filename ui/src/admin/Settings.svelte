<script lang="ts">
  import type { Status } from '../api/schema.gen.ts';
  import Empty from '../parts/Empty.svelte';
  import Facts from '../parts/Facts.svelte';
  import { matches } from '../parts/format.ts';
  import { api, data } from './client.ts';
  import { Load } from './load.svelte.ts';
  import Loaded from './Loaded.svelte';

  const { status }: { status: Load<Status> } = $props();
  const admin = $derived(status.value?.principal.admin);
  const list = new Load(async () => (admin ? (await data(api.GET('/admin/settings'))).settings : undefined));
  let filter = $state('');
</script>

<h1>Settings</h1>

<section class="card">
  <header><h2>Status</h2></header>
  <Loaded load={status}>
    {#snippet children({ error, backend, browsers = 0, slots, store, version })}
      <div class="stack padded">
        {#if error}<p class="notice bad">{error}</p>{/if}
        <Facts
          facts={{
            Backend: backend,
            'Browsers open': slots ? `${browsers} of ${slots}` : `${browsers}`,
            Store: store,
            Version: version,
          }}
        />
      </div>
    {/snippet}
  </Loaded>
</section>

{#if admin}
  <section class="card">
    <header>
      <h2 class="grow">Configuration</h2>
      <input type="search" aria-label="Filter settings" placeholder="Filter settings" bind:value={filter} />
    </header>
    <Loaded load={list}>
      {#snippet children(settings = [])}
        {const found = $derived(settings.filter(({ key, help, source }) => matches(filter, key, help, source)))}
        {#if found.length}
          <table aria-label="Settings">
            <thead><tr><th class="key">Setting</th><th>Value</th><th class="source">Source</th></tr></thead>
            <tbody>
              {#each found as { key, value, source, help } (key)}
                <tr>
                  <td>
                    <b class="mono">{key}</b>
                    <p class="muted small wide-only">{help}</p>
                  </td>
                  <td class="mono">{value || '—'}</td>
                  <td><span class={['pill', source !== 'default' && 'accent']}>{source}</span></td>
                </tr>
              {/each}
            </tbody>
          </table>
        {:else}
          <Empty title="No setting matches" />
        {/if}
      {/snippet}
    </Loaded>
    <footer>A flag wins over the environment, and that over the file. Settings are read when the server starts.</footer>
  </section>
{:else if status.value}
  <p class="muted">Only an admin sees the configuration.</p>
{/if}

<style>
  table {
    table-layout: fixed;
  }
  .key {
    width: 55%;
  }
  .source {
    width: 5.5rem;
  }
</style>
