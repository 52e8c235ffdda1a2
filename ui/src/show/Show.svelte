<script lang="ts">
  import Failure from '../parts/Failure.svelte';
  import Loading from '../parts/Loading.svelte';
  import { Host } from './host.svelte.ts';
  import Resource from './Resource.svelte';
  import { titleOf, type View } from './view.ts';

  const host = new Host();
  void host.connect();

  const view = $derived(host.trail.at(-1) as View | undefined);
  let heading = $state<HTMLElement>();

  // The control that was used goes with its view, so the focus needs a new place.
  $effect(() => {
    if (host.trail.length && document.hasFocus()) heading?.focus();
  });
</script>

<main class="card" aria-busy={host.busy}>
  {#if view}
    <header>
      {#if host.trail.length > 1}<button onclick={() => host.back()}>Back</button>{/if}
      <div class="grow">
        <h1 class="clip" tabindex="-1" bind:this={heading}>{titleOf(view)}</h1>
        <p class="clip mono muted">{view.uri}</p>
      </div>
      <button class="quiet" onclick={() => host.replace(view.uri)}>Refresh</button>
    </header>
  {/if}
  {#if host.error}<div class="padded"><Failure error={host.error} /></div>{/if}
  {#if view}
    {#key view.uri}<Resource {view} {host} />{/key}
    {#if 'truncated' in view.data}<footer class="warn">
        This is too long to draw whole, so some is left out.
      </footer>{/if}
  {:else if !host.error}
    <Loading />
  {/if}
</main>

<style>
  main {
    box-shadow: none;
  }
  header {
    column-gap: 0.75rem;
  }
  h1 {
    font-size: 1rem;
  }
</style>
