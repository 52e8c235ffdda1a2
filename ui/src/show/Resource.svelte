<!-- @component Draws one resource with the view that the server named. -->
<script lang="ts">
  import Empty from '../parts/Empty.svelte';
  import Failure from '../parts/Failure.svelte';
  import ConsoleRows from '../views/ConsoleRows.svelte';
  import FileGrid from '../views/FileGrid.svelte';
  import FileView from '../views/FileView.svelte';
  import FlowRows from '../views/FlowRows.svelte';
  import FlowView from '../views/FlowView.svelte';
  import Pills from '../views/Pills.svelte';
  import RequestRows from '../views/RequestRows.svelte';
  import RequestView from '../views/RequestView.svelte';
  import SecretRows from '../views/SecretRows.svelte';
  import Session from '../views/Session.svelte';
  import SiteRows from '../views/SiteRows.svelte';
  import SiteView from '../views/SiteView.svelte';
  import { levels, requestKinds } from '../views/capture.ts';
  import Document from './Document.svelte';
  import type { Host } from './host.svelte.ts';
  import Log from './Log.svelte';
  import type { View } from './view.ts';

  const { view, host }: { view: View; host: Host } = $props();
  const open = ({ uri }: { uri: string }): void => void host.open(uri);
</script>

{#snippet drill(label: string, uri: string)}
  <button onclick={() => open({ uri })}>{label}</button>
{/snippet}

{#if view.component === 'context'}
  <Session current={view.data} />
  <footer>
    <div class="row grow"><Pills summary={view.data} /></div>
    {#if view.data.capture}
      {@render drill('Console', 'workspace://console')}
      {@render drill('Network', 'workspace://network')}
    {/if}
    {@render drill('Files', 'workspace://files')}
    {@render drill('Flows', 'flow://flows')}
    {@render drill('Site data', 'workspace://site-data')}
  </footer>
{:else if view.component === 'console'}
  {const { entries = [] } = $derived(view.data)}
  <Log {host} uri={view.uri} log={view.data} rows={entries.length} noun="message" parameter="level" options={levels}>
    <ConsoleRows {entries} />
  </Log>
{:else if view.component === 'network'}
  {const { data: log, uri } = $derived(view)}
  {const { requests = [] } = $derived(log)}
  <Log {host} {uri} {log} rows={requests.length} noun="request" parameter="filter" options={requestKinds}>
    <RequestRows {requests} open={({ id }) => host.open(`workspace://network/${encodeURIComponent(id)}`)} />
  </Log>
{:else if view.component === 'request'}
  {const request = $derived(view.data)}
  <RequestView {request} fetchBody={(part, offset) => host.fetchBody(request.id, part, offset)} />
{:else if view.component === 'files' || view.component === 'folder'}
  {#if view.data.files.length}
    <FileGrid files={view.data.files} link={(file) => file.url} {open} />
  {:else}
    <Empty title={view.component === 'files' ? 'No kept files' : 'This folder is empty'} />
  {/if}
  {#if view.data.folders}
    <footer>
      {#each view.data.folders as { name, count, uri } (uri)}{@render drill(`${name} (${count})`, uri)}{/each}
    </footer>
  {/if}
{:else if view.component === 'file'}
  {const { url } = $derived(view.data)}
  <FileView file={view.data} link={url} />
  {#if url}<footer><button onclick={() => host.openLink(url)}>Open</button></footer>{/if}
{:else if view.component === 'sites'}
  <SiteRows sites={view.data.sites} {open} />
{:else if view.component === 'site'}
  <SiteView site={view.data} />
{:else if view.component === 'flows'}
  <FlowRows flows={view.data.flows} {open} />
{:else if view.component === 'flow'}
  <FlowView flow={view.data} />
{:else if view.component === 'secrets'}
  <SecretRows secrets={view.data.secrets} />
{:else if view.component === 'document'}
  <Document {host} uri={view.uri} document={view.data} />
{:else}
  <div class="padded"><Failure error="This app has no view for the resource." /></div>
{/if}
