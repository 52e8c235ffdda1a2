<!-- @component Labelled values, side by side. One without a value is left out. -->
<script lang="ts">
  const { facts }: { facts: Record<string, string | number | false | undefined> } = $props();
</script>

<dl>
  {#each Object.entries(facts) as [label, value] (label)}
    {#if value}
      <div>
        <dt class="muted small">{label}</dt>
        <dd>{value}</dd>
      </div>
    {/if}
  {/each}
</dl>

<style>
  dl {
    display: flex;
    flex-wrap: wrap;
    gap: 0.6rem clamp(1.25rem, 3vw, 2.5rem);
  }
</style>
