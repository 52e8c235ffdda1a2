<script lang="ts">
  import type { File, Folder } from '../../api/schema.gen.ts';
  import Failure from '../../parts/Failure.svelte';
  import { message } from '../../parts/format.ts';
  import FileView from '../../views/FileView.svelte';
  import { api } from '../client.ts';
  import Dialog from '../Dialog.svelte';
  import { feedback } from '../feedback.svelte.ts';
  import { download, link } from './links.ts';

  interface Props {
    key: string;
    /** Left out for a kept file. */
    folder: Folder | undefined;
    files: File[];
    file: File;
    changed: () => void;
    close: () => void;
  }
  let { key, folder, files, file = $bindable(), changed, close }: Props = $props();
  const path = $derived({ key, name: file.name });
  const at = $derived(files.findIndex(({ uri }) => uri === file.uri));
  let error = $state('');

  function step(by: number): void {
    file = files.at((at + by) % files.length) ?? file;
    error = '';
  }

  const previewBytes = 20_000;

  async function readStart(url: string): Promise<string> {
    const response = await fetch(url, { headers: { Range: `bytes=0-${previewBytes - 1}` } });
    if (!response.ok) throw new Error(`The server answered ${response.status}.`);
    return response.text();
  }

  function keep(folder: Folder): void {
    api
      .POST('/admin/workspaces/{key}/files/{folder}/{name}/keep', { params: { path: { ...path, folder } } })
      .then(changed, (failure: unknown) => (error = message(failure)));
  }

  function remove(): void {
    feedback.confirm({
      title: `Delete ${file.name}?`,
      goes: 'The file is deleted for good, and links to it stop working.',
      stays: 'Every other file stays.',
      verb: 'Delete file',
      action: () =>
        (folder
          ? api.DELETE('/admin/workspaces/{key}/files/{folder}/{name}', { params: { path: { ...path, folder } } })
          : api.DELETE('/admin/workspaces/{key}/files/{name}', { params: { path } })
        ).then(changed),
    });
  }
</script>

<Dialog title={file.name} wide {close}>
  {#key file}
    {const url = $derived(link(file))}
    <FileView {file} link={url} />
    {#if url && file.size && /^text\/|^application\/(.+\+)?(json|xml)/.test(file.content_type)}
      <div class="padded">
        {#await readStart(url) then text}
          <pre>{text}{file.size > previewBytes ? '…' : ''}</pre>
        {:catch failure}
          <Failure error={message(failure)} />
        {/await}
      </div>
    {/if}
  {/key}
  {#if error}<div class="padded"><Failure {error} /></div>{/if}
  <footer>
    {#if files.length > 1}
      <button onclick={() => step(-1)}>Previous</button>
      <button onclick={() => step(1)}>Next</button>
    {/if}
    <span class="grow"></span>
    <button class="bad" onclick={remove}>Delete</button>
    {#if folder}<button onclick={() => keep(folder)}>Keep</button>{/if}
    <button class="primary" onclick={() => download(file)}>Download</button>
  </footer>
</Dialog>

<style>
  footer {
    position: sticky;
    bottom: 0;
    background: var(--surface);
  }
</style>
