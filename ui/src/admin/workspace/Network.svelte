<script lang="ts">
  import type { CaptureState, NetworkFilter, Request } from '../../api/schema.gen.ts';
  import RequestRows from '../../views/RequestRows.svelte';
  import { requestKinds } from '../../views/capture.ts';
  import { api, data } from '../client.ts';
  import { feedback } from '../feedback.svelte.ts';
  import { download } from './links.ts';
  import Log from './Log.svelte';
  import RequestDialog from './RequestDialog.svelte';

  const { key }: { key: string } = $props();
  const path = $derived({ key });
  let chosen = $state.raw<Request>();

  async function read(filter: NetworkFilter, query: { pages: number }): Promise<[CaptureState, Request[]]> {
    const params = { path, query: { ...query, filter } };
    const log = await data(api.GET('/admin/workspaces/{key}/network', { params }));
    return [log, log.requests ?? []];
  }

  function passes({ failed = false, type }: Request, filter: NetworkFilter): boolean {
    return { all: true, failed, xhr: type === 'xhr' || type === 'fetch' }[filter];
  }

  async function exportHAR(): Promise<string> {
    const { file } = await data(api.POST('/admin/workspaces/{key}/har', { params: { path }, body: {} }));
    download(file);
    return `Saved ${file.name} in Files`;
  }
</script>

<Log
  {key}
  kind="network"
  options={requestKinds}
  {read}
  {passes}
  text={(request) => request.url}
  clear={() => api.DELETE('/admin/workspaces/{key}/network', { params: { path } })}
>
  {#snippet tools()}<button onclick={() => feedback.act(exportHAR)}>Export HAR</button>{/snippet}
  {#snippet children(requests)}<RequestRows {requests} open={(request) => (chosen = request)} />{/snippet}
</Log>

{#if chosen}<RequestDialog {key} row={chosen} close={() => (chosen = undefined)} />{/if}
