<script lang="ts">
  import Ago from '../../parts/Ago.svelte';
  import SiteRows from '../../views/SiteRows.svelte';
  import SiteView from '../../views/SiteView.svelte';
  import { api, data } from '../client.ts';
  import Dialog from '../Dialog.svelte';
  import { feedback } from '../feedback.svelte.ts';
  import { Load } from '../load.svelte.ts';
  import Loaded from '../Loaded.svelte';
  import { loadLive } from './load.ts';

  const { key }: { key: string } = $props();
  const list = loadLive(() => data(api.GET('/admin/workspaces/{key}/site-data', { params: { path: { key } } })));

  let site = $state('');
  const params = $derived({ path: { key, site } });
  const detail = new Load(async () =>
    site ? data(api.GET('/admin/workspaces/{key}/site-data/{site}', { params })) : undefined,
  );

  function forget(): void {
    // The site's dialog may close under the question, which must not turn one site into all of them.
    const { path } = params;
    feedback.confirm({
      title: `Forget ${site || 'every site'}?`,
      goes: 'The saved cookies and storage are deleted, so later browsers start signed out.',
      stays: 'The live browser keeps its own.',
      verb: 'Forget',
      async action() {
        if (path.site) await api.DELETE('/admin/workspaces/{key}/site-data/{site}', { params: { path } });
        else await api.DELETE('/admin/workspaces/{key}/site-data', { params: { path } });
        site = '';
        list.reload();
      },
    });
  }
</script>

<div class="card">
  <Loaded load={list}>
    {#snippet children({ sites, saved_at })}
      {#if sites.length}
        <header>
          <span class="grow muted">Saved <Ago at={saved_at} />, and restored whenever a browser opens.</span>
          <button class="bad" onclick={forget}>Forget all</button>
        </header>
      {/if}
      <SiteRows {sites} open={(chosen) => (site = chosen.site)} />
    {/snippet}
  </Loaded>
</div>

{#if site}
  <Dialog title={site} wide close={() => (site = '')}>
    <Loaded load={detail}>
      {#snippet children(site)}{#if site}<SiteView {site} />{/if}{/snippet}
    </Loaded>
    <footer><button class="bad" onclick={forget}>Forget this site</button></footer>
  </Dialog>
{/if}
