<script lang="ts">
  import type { SiteCounts } from '../api/schema.gen.ts';
  import Empty from '../parts/Empty.svelte';

  const { sites, open }: { sites: SiteCounts[]; open: (site: SiteCounts) => void } = $props();
</script>

{#if sites.length}
  <table aria-label="Sites">
    <thead>
      <tr>
        <th>Site</th>
        <th class="number">Cookies</th>
        <th class="number">Local storage</th>
        <th class="number wide-only">Session storage</th>
        <th class="number wide-only">Databases</th>
      </tr>
    </thead>
    <tbody>
      {#each sites as site (site.site)}
        <tr>
          <td class="fill"><button class="link clip" onclick={() => open(site)}>{site.site}</button></td>
          <td class="number">{site.cookies}</td>
          <td class="number">{site.local_storage}</td>
          <td class="number wide-only">{site.session_storage}</td>
          <td class="number wide-only">{site.indexed_db}</td>
        </tr>
      {/each}
    </tbody>
  </table>
{:else}
  <Empty title="No saved site data">After <code>save_site_data</code>, every later browser starts signed in.</Empty>
{/if}
