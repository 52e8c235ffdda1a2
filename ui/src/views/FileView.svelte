<script lang="ts">
  import type { File } from '../api/schema.gen.ts';
  import Facts from '../parts/Facts.svelte';
  import { bytes } from '../parts/format.ts';

  const { file, link }: { file: File; link: string | undefined } = $props();
  let failed = $state(false);
</script>

<div class="stack padded">
  {#if failed}
    <p class="notice">This file cannot be shown here.</p>
  {:else if link && file.content_type.startsWith('image/')}
    <img src={link} alt={file.name} onerror={() => (failed = true)} />
  {:else if link && file.content_type.startsWith('video/')}
    <video src={link} controls muted aria-label={file.name} onerror={() => (failed = true)}></video>
  {/if}
  <Facts
    facts={{
      Type: file.content_type,
      Size: bytes(file.size),
      Created: file.created && new Date(file.created).toLocaleString(),
      URI: file.uri,
      Path: file.path,
    }}
  />
</div>

<style>
  img,
  video {
    justify-self: center;
    max-width: 100%;
    max-height: var(--preview-height, 32rem);
    border: 1px solid var(--line);
    border-radius: var(--radius);
  }
</style>
