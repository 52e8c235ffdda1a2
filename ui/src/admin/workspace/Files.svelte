<script lang="ts">
  import type { File, Folder } from '../../api/schema.gen.ts';
  import Choice from '../../parts/Choice.svelte';
  import Empty from '../../parts/Empty.svelte';
  import { count } from '../../parts/format.ts';
  import FileGrid from '../../views/FileGrid.svelte';
  import { api, data } from '../client.ts';
  import { feedback } from '../feedback.svelte.ts';
  import Loaded from '../Loaded.svelte';
  import FileDialog from './FileDialog.svelte';
  import { link } from './links.ts';
  import { loadLive } from './load.ts';

  const { key }: { key: string } = $props();

  type Place = Folder | 'kept';
  const places: Record<Place, { label: string; source: string }> = {
    screenshots: { label: 'Screenshots', source: 'Each screenshot call saves its picture here.' },
    recordings: { label: 'Recordings', source: 'A session opened with record=true leaves its video here.' },
    downloads: { label: 'Downloads', source: 'What a page downloads arrives here.' },
    kept: { label: 'Kept', source: 'Printed pages, HAR files and the files that you keep are here.' },
  };
  let wanted = $state<Place>();
  let chosen = $state.raw<File>();

  const listing = loadLive(async () => {
    const params = { path: { key } };
    let place = wanted;
    const kept = await data(api.GET('/admin/workspaces/{key}/files', { params }));
    const counts = [...(kept.folders ?? []), { name: 'kept' as const, count: kept.count }];
    place ??= wanted ??= counts.find(({ count }) => count)?.name ?? 'screenshots';
    const { files } =
      place === 'kept' ? kept : await data(api.GET(`/admin/workspaces/{key}/files/${place}`, { params }));
    const labels = counts.map(({ name, count }) => [name, `${places[name].label} ${count}`]);
    return { place, files, options: Object.fromEntries(labels) as Record<Place, string> };
  });

  function empty(name: Folder, files: number): void {
    feedback.confirm({
      title: `Empty ${name}?`,
      goes: `${count(files, 'file')} will be deleted for good.`,
      stays: 'Kept files and the other folders stay.',
      verb: 'Delete all',
      action: () =>
        api.DELETE('/admin/workspaces/{key}/files/{name}', { params: { path: { key, name } } }).then(listing.reload),
    });
  }

  function changed(): void {
    chosen = undefined;
    listing.reload();
  }
</script>

<div class="card">
  <Loaded load={listing}>
    {#snippet children({ place, files, options })}
      <header>
        <Choice label="Folder" {options} bind:value={() => wanted ?? place, (next) => (wanted = next)} />
        <span class="grow"></span>
        {#if place !== 'kept' && files.length}
          <button class="bad" onclick={() => empty(place, files.length)}>Empty folder</button>
        {/if}
      </header>
      {#if files.length}
        <FileGrid {files} {link} open={(file) => (chosen = file)} />
      {:else}
        <Empty title="No files">{places[place].source}</Empty>
      {/if}
      {#if chosen}
        {const folder = $derived(place === 'kept' ? undefined : place)}
        <FileDialog {key} {folder} {files} bind:file={chosen} {changed} close={() => (chosen = undefined)} />
      {/if}
    {/snippet}
  </Loaded>
</div>
