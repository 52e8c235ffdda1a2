<script lang="ts">
  import type { SecretSummary } from '../api/schema.gen.ts';
  import Empty from '../parts/Empty.svelte';

  const { secrets }: { secrets: SecretSummary[] } = $props();
</script>

{#if secrets.length}
  <table aria-label="Secrets">
    <thead><tr><th>Secret</th><th>Keys</th><th>May be typed on</th></tr></thead>
    <tbody>
      {#each secrets as secret}
        <tr>
          <td>
            <b>{secret.name}</b>
            {#if secret.allow_scripts}<span class="pill warn">scripts allowed</span>{/if}
            <p class="muted">{secret.description}</p>
            {#if secret.roles?.length}<p class="muted small">Roles: {secret.roles.join(', ')}</p>{/if}
            {#each secret.problems ?? [] as problem}<p class="bad">{problem}</p>{/each}
          </td>
          <td class="mono">{secret.keys.join(', ')}</td>
          <td>
            {#each secret.allowed_urls as url}<p class="mono">{url}</p>
            {:else}<span class="pill warn">nowhere</span>{/each}
          </td>
        </tr>
      {/each}
    </tbody>
  </table>
{:else}
  <Empty title="No secrets">
    Set <code>secrets.dirs</code> or <code>secrets.entries</code> to give agents logins that they can type and never read.
  </Empty>
{/if}

<style>
  table {
    table-layout: fixed;
  }
</style>
