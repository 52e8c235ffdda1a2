<script lang="ts">
  import Empty from '../../parts/Empty.svelte';
  import { clock, count, duration } from '../../parts/format.ts';
  import { api, data } from '../client.ts';
  import Loaded from '../Loaded.svelte';
  import { href } from '../route.svelte.ts';
  import { loadLive } from './load.ts';
  import Picture from './Picture.svelte';

  const { key, live }: { key: string; live: boolean } = $props();
  const activity = loadLive(() => data(api.GET('/admin/workspaces/{key}/activity', { params: { path: { key } } })));
  const tones: Record<string, string> = { ok: 'good', '4xx': 'warn', '5xx': 'bad' };
</script>

<div class="split">
  <section class="card">
    <header><h2>Recent calls</h2></header>
    <Loaded load={activity}>
      {#snippet children({ calls })}
        {#if calls.length}
          <table aria-label="Recent calls">
            <thead>
              <tr><th class="wide-only">At</th><th>Tool</th><th>Outcome</th><th class="number">Took</th></tr>
            </thead>
            <tbody>
              {#each calls as call}
                <tr>
                  <td class="mono muted wide-only">{clock(call.at)}</td>
                  <td><b>{call.tool}</b> <span class="muted small">{call.surface}</span></td>
                  <td>
                    <span class={['pill', tones[call.outcome]]}>{call.code ?? call.outcome}</span>
                    {#if call.errors}
                      <a class="pill bad" href={href('workspaces', key, 'console')}>{count(call.errors, 'error')}</a>
                    {/if}
                    {#if call.failed_requests}
                      <a class="pill bad" href={href('workspaces', key, 'network')}>
                        {count(call.failed_requests, 'failed request')}
                      </a>
                    {/if}
                  </td>
                  <td class="muted number">{duration(call.ms)}</td>
                </tr>
              {/each}
            </tbody>
          </table>
        {:else}
          <Empty title="No calls yet">Calls since the server started show here as they finish.</Empty>
        {/if}
      {/snippet}
    </Loaded>
  </section>
  <section class="card page">
    {#if live}
      <Picture {key} />
    {:else}
      <header><h2>Page</h2></header>
      <Empty title="No session is open">The next call with a URL opens one.</Empty>
    {/if}
  </section>
</div>

<style>
  td {
    padding-block: 0.45rem;
  }
  @media (width >= 60rem) {
    .page {
      position: sticky;
      top: 1rem;
    }
  }
  @media (width < 60rem) {
    .page {
      order: -1;
    }
  }
</style>
