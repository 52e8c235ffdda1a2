<script lang="ts">
  import type { CaptureState, ConsoleEntry, ConsoleLevel } from '../../api/schema.gen.ts';
  import ConsoleRows from '../../views/ConsoleRows.svelte';
  import { levels } from '../../views/capture.ts';
  import { api, data } from '../client.ts';
  import Log from './Log.svelte';

  const { key }: { key: string } = $props();
  const path = $derived({ key });

  async function read(level: ConsoleLevel, query: { pages: number }): Promise<[CaptureState, ConsoleEntry[]]> {
    const params = { path, query: { ...query, level } };
    const log = await data(api.GET('/admin/workspaces/{key}/console', { params }));
    return [log, log.entries?.toReversed() ?? []];
  }
</script>

<Log
  {key}
  kind="console"
  options={levels}
  {read}
  passes={({ level }, least) => least === 'all' || level === least || level === 'error'}
  text={(entry) => entry.text}
  clear={() => api.DELETE('/admin/workspaces/{key}/console', { params: { path } })}
>
  {#snippet children(entries)}<ConsoleRows entries={entries.toReversed()} />{/snippet}
</Log>
