<script lang="ts">
  import type { FlowSummary } from '../api/schema.gen.ts';
  import Empty from '../parts/Empty.svelte';
  import { parametersOf } from './parameters.ts';

  const { flows, open }: { flows: FlowSummary[]; open: (flow: FlowSummary) => void } = $props();
</script>

{#if flows.length}
  <table aria-label="Flows">
    <thead>
      <tr><th>Flow</th><th class="wide-only">Parameters</th><th class="number">Steps</th></tr>
    </thead>
    <tbody>
      {#each flows as flow}
        {const names = $derived(parametersOf(flow).map(({ name }) => name))}
        <tr>
          <td>
            <button class="link clip" onclick={() => open(flow)}>{flow.name}</button>
            {#if flow.shared}<span class="pill">shared</span>{/if}
            {#if flow.broken}<span class="pill bad">broken</span>{/if}
            <p class="muted">{flow.description}</p>
          </td>
          <td class="wide-only mono">{names.join(', ')}</td>
          <td class="number">{flow.step_count}</td>
        </tr>
      {/each}
    </tbody>
  </table>
{:else}
  <Empty title="No flows">With <code>save_flow</code>, an agent keeps steps that replay in one call.</Empty>
{/if}
