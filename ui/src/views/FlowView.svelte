<script lang="ts">
  import type { FlowDetail } from '../api/schema.gen.ts';
  import Pairs from '../parts/Pairs.svelte';
  import { dotted } from '../parts/format.ts';
  import { asText, parametersOf } from './parameters.ts';

  const { flow }: { flow: FlowDetail } = $props();
</script>

<div class="stack padded">
  {#if flow.description}<p>{flow.description}</p>{/if}
  {#each flow.problems ?? [] as { line, message }}
    <p class="notice bad">{dotted(line && `Line ${line}`, message)}</p>
  {/each}
  <Pairs
    title="Parameters"
    pairs={parametersOf(flow).map((p) => [p.name, dotted(p.type, p.required && 'required', p.description)])}
  />
  <ol class="stack" aria-label="Steps">
    {#each flow.steps ?? [] as step, index}
      <li>
        <span class="pill">{index + 1}</span>
        <div>
          <p>
            <b>{step.tool}</b>
            <span class="muted small">
              {dotted(
                step.id && `as ${step.id}`,
                step.return && 'returned',
                step.onError === 'continue' && 'may fail',
                step.retries && `retries ${step.retries}`,
                step.note,
              )}
            </span>
          </p>
          {#each Object.entries(step.args ?? {}) as [name, value] (name)}
            <p class="mono"><span class="muted">{name}</span> {asText(value)}</p>
          {/each}
        </div>
      </li>
    {/each}
  </ol>
</div>

<style>
  ol {
    gap: 0.7rem;
    padding: 0;
  }
  li {
    display: flex;
    align-items: baseline;
    gap: 0.7rem;
  }
</style>
