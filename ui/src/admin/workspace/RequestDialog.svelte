<script lang="ts">
  import type { BodyPart, BodyResult, Request } from '../../api/schema.gen.ts';
  import RequestView from '../../views/RequestView.svelte';
  import { api, data } from '../client.ts';
  import Dialog from '../Dialog.svelte';
  import { Load } from '../load.svelte.ts';

  const { key, row, close }: { key: string; row: Request; close: () => void } = $props();
  const path = $derived({ key, id: row.id });
  const detail = new Load(() => data(api.GET('/admin/workspaces/{key}/network/{id}', { params: { path } })));

  function fetchBody(part: BodyPart, offset: number): Promise<BodyResult> {
    return data(api.POST('/admin/workspaces/{key}/network/{id}/body', { params: { path, query: { part, offset } } }));
  }
</script>

<!-- A live row may be one that the buffer does not keep. It then shows without its headers. -->
<Dialog title="Request {row.id}" wide {close}>
  <RequestView request={detail.value ?? row} {fetchBody} />
  {#if detail.error}<p class="padded muted">{detail.error}</p>{/if}
</Dialog>
