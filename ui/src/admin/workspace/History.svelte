<script lang="ts">
  import Ago from '../../parts/Ago.svelte';
  import Empty from '../../parts/Empty.svelte';
  import { api, data } from '../client.ts';
  import { feedback } from '../feedback.svelte.ts';
  import Loaded from '../Loaded.svelte';
  import { loadLive } from './load.ts';

  const { key }: { key: string } = $props();
  const params = $derived({ path: { key } });
  const history = loadLive(() => data(api.GET('/admin/workspaces/{key}/history', { params })));

  function clear(): void {
    feedback.confirm({
      title: 'Clear the history?',
      goes: 'Every visit but the current page is forgotten.',
      stays: 'Saved site data stays.',
      verb: 'Clear history',
      action: () => api.DELETE('/admin/workspaces/{key}/history', { params }).then(history.reload),
    });
  }
</script>

<div class="card">
  <Loaded load={history}>
    {#snippet children({ entries })}
      {#if entries.length}
        <header>
          <span class="grow muted">The last page on each origin.</span>
          <button class="bad" onclick={clear}>Clear</button>
        </header>
        <table aria-label="History">
          <thead><tr><th>Page</th><th class="number">Visited</th></tr></thead>
          <tbody>
            {#each entries as { origin, url, title, at } (origin)}
              <tr>
                <td class="fill">
                  <p class="clip"><b>{title || origin}</b></p>
                  <p class="clip mono muted" title={url}>{url}</p>
                </td>
                <td class="muted number"><Ago {at} /></td>
              </tr>
            {/each}
          </tbody>
        </table>
      {:else}
        <Empty title="No history">Each origin that a call ends on is listed here.</Empty>
      {/if}
    {/snippet}
  </Loaded>
</div>
