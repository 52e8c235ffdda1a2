<script lang="ts">
  import type { Summary } from '../api/schema.gen.ts';

  const { summary }: { summary: Summary } = $props();
</script>

{#if summary.problem}<span class="pill bad">unreadable</span>
{:else if summary.live}<span class="pill dot good">live</span>
{:else}<span class="pill">idle</span>{/if}
{#if summary.recording}<span class="pill dot bad">REC</span>{/if}
{#if summary.capturing}<span class="pill dot accent">capture</span>
{:else if summary.capture}<span class="pill warn">capture paused</span>{/if}
