<script lang="ts">
  import type { Snippet } from 'svelte';

  const { title, children }: { title: string; children?: Snippet } = $props();
</script>

<div class="empty">
  <strong>{title}</strong>
  {#if children}<p class="muted">{@render children()}</p>{/if}
</div>

<style>
  .empty {
    display: grid;
    justify-items: center;
    gap: 0.25rem;
    padding: 3rem 1rem;
    text-align: center;
  }
  strong {
    font-weight: 600;
  }
  p {
    max-width: 30rem;
  }
</style>
