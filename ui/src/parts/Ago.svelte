<script lang="ts" module>
  import { createSubscriber } from 'svelte/reactivity';

  // One timer serves every time on the page, and runs only while there is one.
  const followClock = createSubscriber((update) => {
    const timer = setInterval(update, 10_000);
    return () => clearInterval(timer);
  });

  function ago(at: Date): string {
    followClock();
    const minutes = Math.floor((Date.now() - at.getTime()) / 60_000);
    if (minutes < 1) return 'just now';
    if (minutes < 60) return `${minutes} min ago`;
    if (minutes < 24 * 60) return `${Math.floor(minutes / 60)} h ago`;
    return at.toLocaleDateString(undefined, { dateStyle: 'medium' });
  }
</script>

<script lang="ts">
  const { at }: { at: string | undefined } = $props();
</script>

{#if at}<time datetime={at} title={new Date(at).toLocaleString()}>{ago(new Date(at))}</time>{/if}
