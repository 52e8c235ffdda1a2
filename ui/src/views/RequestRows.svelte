<script lang="ts">
  import type { Request } from '../api/schema.gen.ts';
  import { bytes, duration } from '../parts/format.ts';
  import StatusPill from './StatusPill.svelte';

  const { requests, open }: { requests: Request[]; open: (request: Request) => void } = $props();
</script>

<table aria-label="Requests">
  <thead>
    <tr>
      <th>Status</th>
      <th>Method</th>
      <th>URL</th>
      <th class="wide-only">Type</th>
      <th class="wide-only number">Size</th>
      <th class="wide-only number">Time</th>
    </tr>
  </thead>
  <tbody>
    {#each requests as request (request.seq)}
      {const origin = $derived(/^https?:\/\/[^/]*/.exec(request.url)?.[0] ?? '')}
      <tr>
        <td><StatusPill {request} /></td>
        <td class="mono">{request.method}</td>
        <td class="fill mono">
          <button class="link clip" title={request.url} onclick={() => open(request)}>
            <span class="muted wide-only">{origin}</span>{request.url.slice(origin.length)}
          </button>
        </td>
        <td class="wide-only muted">{request.type}</td>
        <td class="wide-only muted number">{request.cached ? 'cached' : bytes(request.size)}</td>
        <td class="wide-only muted number">{duration(request.took_ms)}</td>
      </tr>
    {/each}
  </tbody>
</table>

<style>
  td {
    padding-block: 0.35rem;
    white-space: nowrap;
  }
</style>
