<script lang="ts">
  const { error, retry }: { error: string; retry?: () => void } = $props();
</script>

<div class="notice bad row" role="alert">
  <span class="grow">{error}</span>
  {#if retry}<button onclick={retry}>Try again</button>{/if}
</div>
