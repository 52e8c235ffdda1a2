<!-- @component A Load's value, its failure, or that it is on its way. -->
<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';
  import Failure from '../parts/Failure.svelte';
  import Loading from '../parts/Loading.svelte';
  import type { Load } from './load.svelte.ts';

  const { load, children }: { load: Load<T>; children: Snippet<[T]> } = $props();
</script>

{#if load.error}<div class="padded"><Failure error={load.error} retry={load.reload} /></div>{/if}
{#if load.value !== undefined}{@render children(load.value)}{:else if !load.error}<Loading />{/if}
