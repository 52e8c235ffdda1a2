<script lang="ts">
  import type { Cookie, SiteDetail } from '../api/schema.gen.ts';
  import Pairs from '../parts/Pairs.svelte';
  import { dotted } from '../parts/format.ts';

  const { site }: { site: SiteDetail } = $props();

  function describe(cookie: Cookie): string {
    return dotted(
      cookie.domain + cookie.path,
      cookie.expiry ? `until ${new Date(cookie.expiry * 1000).toLocaleDateString()}` : 'session',
      cookie.http_only && 'HttpOnly',
      cookie.secure && 'Secure',
      cookie.same_site && `SameSite ${cookie.same_site}`,
      cookie.partition && `only under ${cookie.partition}`,
    );
  }
</script>

{#if site.cookies.length}
  <table aria-label="Cookies">
    <thead><tr><th>Cookie</th><th>Value</th><th>Scope</th></tr></thead>
    <tbody>
      {#each site.cookies as cookie}
        <tr>
          <td class="mono">{cookie.name}</td>
          <td class="mono">{cookie.value}</td>
          <td class="muted">{describe(cookie)}</td>
        </tr>
      {/each}
    </tbody>
  </table>
{/if}
<div class="stack padded">
  {#each site.storage as { origin, local_storage = { }, session_storage = { }, indexed_db = { } } (origin)}
    <Pairs title="Local storage of {origin}" pairs={Object.entries(local_storage)} />
    <Pairs title="Session storage of {origin}" pairs={Object.entries(session_storage)} />
    <Pairs title="IndexedDB of {origin}" pairs={Object.entries(indexed_db)} />
  {/each}
  <p class="muted small">Values that could sign someone in are hidden.</p>
</div>

<style>
  table {
    table-layout: fixed;
  }
</style>
