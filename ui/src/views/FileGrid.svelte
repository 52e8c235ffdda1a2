<script lang="ts">
  import type { File } from '../api/schema.gen.ts';
  import Ago from '../parts/Ago.svelte';
  import { bytes } from '../parts/format.ts';

  interface Props {
    files: File[];
    link: (file: File) => string | undefined;
    open: (file: File) => void;
  }
  const { files, link, open }: Props = $props();

  const step = 60;
  let limit = $state(step);
</script>

<ul class="padded">
  {#each files.slice(0, limit) as file (file.uri)}
    {const picture = $derived(file.content_type.startsWith('image/') && link(file))}
    <li>
      <button title={file.name} onclick={() => open(file)}>
        <span class="thumb" aria-hidden="true">
          {file.content_type.startsWith('video/') ? '▶' : (/\.(\w{1,5})$/.exec(file.name)?.[1] ?? 'file')}
          {#if picture}<img src={picture} alt="" loading="lazy" />{/if}
        </span>
        <span class="clip name">{file.name}</span>
        <span class="muted small">{bytes(file.size)} · <Ago at={file.created} /></span>
      </button>
    </li>
  {/each}
</ul>
{#if files.length > limit}<button class="more" onclick={() => (limit += step)}>Show more</button>{/if}

<style>
  ul {
    display: grid;
    grid-template-columns: repeat(auto-fill, minmax(min(12rem, 45%), 1fr));
    gap: 0.9rem;
    list-style: none;
  }
  li button {
    display: grid;
    justify-content: stretch;
    width: 100%;
    padding: 0 0 0.55rem;
    border-color: var(--line);
    font-weight: 400;
    text-align: start;
    overflow: hidden;
  }
  li button:hover {
    border-color: var(--accent);
    background: none;
  }
  .thumb {
    position: relative;
    display: grid;
    place-items: center;
    aspect-ratio: 16 / 10;
    margin-bottom: 0.5rem;
    border-bottom: 1px solid var(--line);
    background: var(--sunken);
    color: var(--muted);
    font-size: 1.1rem;
    font-weight: 650;
    text-transform: uppercase;
  }
  img {
    position: absolute;
    width: 100%;
    height: 100%;
    object-fit: cover;
    object-position: top left;
  }
  .name {
    font-weight: 550;
  }
  .thumb ~ span {
    padding-inline: 0.65rem;
  }
</style>
