<!-- @component The page as it is now. The server makes a picture only while the session is in use. -->
<script lang="ts">
  import type { Picture } from '../../api/schema.gen.ts';
  import Ago from '../../parts/Ago.svelte';
  import Empty from '../../parts/Empty.svelte';
  import { api, data } from '../client.ts';
  import { Load } from '../load.svelte.ts';
  import Loaded from '../Loaded.svelte';

  const { key }: { key: string } = $props();

  let last: Picture = {};
  const picture = new Load(async () => {
    const next = await data(api.GET('/admin/workspaces/{key}/picture', { params: { path: { key } } }));
    if (next.image) last = next;
    return { ...last, resting: !next.image };
  }, 1000);
</script>

<header>
  <h2 class="grow">Page</h2>
  {#if picture.value?.image}
    <span class="muted small">
      {picture.value.resting ? 'Resting · pictured' : 'Pictured'}
      <Ago at={picture.value.at} />
    </span>
  {/if}
</header>
<Loaded load={picture}>
  {#snippet children({ image })}
    {#if image}
      <img src="data:image/jpeg;base64,{image}" alt="The page in this workspace's browser" />
    {:else}
      <Empty title="The session is resting">
        The picture comes with its next call. Watching keeps no browser alive.
      </Empty>
    {/if}
  {/snippet}
</Loaded>

<style>
  img {
    display: block;
    width: 100%;
  }
</style>
