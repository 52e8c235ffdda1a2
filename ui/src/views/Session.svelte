<!-- @component Where a workspace's browser is, and how it was opened. -->
<script lang="ts">
  import type { Current } from '../api/schema.gen.ts';
  import Facts from '../parts/Facts.svelte';
  import { browserName, dotted } from '../parts/format.ts';

  const { current }: { current: Current } = $props();
  const { settings, tabs = [] } = $derived(current);
  const period = (seconds: number): string => (seconds % 60 ? `${seconds} s` : `${seconds / 60} min`);
</script>

<div class="session padded">
  {#if current.problem}<p class="notice bad">{current.problem}</p>{/if}
  {#if current.url}
    <div class="page">
      <p class="clip title">{current.title || (current.live ? 'Untitled page' : 'Last page')}</p>
      <p class="clip mono muted" title={current.url}>{current.url}</p>
    </div>
  {/if}
  <Facts
    facts={{
      Browser: browserName(current) || 'None open',
      Backend: current.backend,
      Viewport: settings.width && `${settings.width} × ${settings.height}`,
      Locale: dotted(settings.locale, settings.timezone),
      'Idle timeout': dotted(
        current.grid_timeout ? period(current.grid_timeout) : 'None',
        !current.live && 'no session is open',
      ),
      Capture: current.capturing ? 'On' : current.capture ? 'Paused' : 'Off',
      Owner: current.owner,
    }}
  />
  {#if tabs.length > 1}
    <details>
      <summary>{tabs.length} tabs</summary>
      {#each tabs as tab (tab.index)}
        <p class={['clip', !tab.current && 'muted']}>{dotted(`${tab.index}`, tab.title, tab.url)}</p>
      {/each}
    </details>
  {/if}
</div>

<style>
  .session {
    display: flex;
    flex-wrap: wrap;
    gap: 0.9rem 2.5rem;
  }
  .page {
    flex: 1 1 22rem;
  }
  .notice,
  details {
    width: 100%;
  }
  .title {
    font-weight: 580;
  }
</style>
