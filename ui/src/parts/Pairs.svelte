<!-- @component Names and values in two columns, such as headers or storage. -->
<script lang="ts">
  const { title, pairs }: { title: string; pairs: [name: string, value: string][] } = $props();
</script>

{#if pairs.length}
  <details open>
    <summary>{title} <span class="muted">({pairs.length})</span></summary>
    <dl class="mono">
      {#each pairs as [name, value]}
        <dt class="muted">{name}</dt>
        <dd>{value}</dd>
      {/each}
    </dl>
  </details>
{/if}

<style>
  summary {
    font-weight: 550;
  }
  dl {
    display: grid;
    grid-template-columns: fit-content(40%) 1fr;
    gap: 0.2rem 1rem;
    margin-top: 0.4rem;
  }
</style>
