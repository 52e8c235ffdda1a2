<script lang="ts">
  import FlowRows from '../../views/FlowRows.svelte';
  import { api, data } from '../client.ts';
  import Loaded from '../Loaded.svelte';
  import { route } from '../route.svelte.ts';
  import Ask from './Ask.svelte';
  import { draftKey, drafts } from './drafts.ts';
  import { loadLive } from './load.ts';

  const { key }: { key: string } = $props();
  const list = loadLive(() => data(api.GET('/admin/workspaces/{key}/flows', { params: { path: { key } } })));
  let naming = $state(false);

  const starter = `description: Read a page's heading
steps:
  - {tool: navigate, args: {url: "https://example.com"}}
  - {tool: extract, return: true, args: {selector: {css: h1}}}
`;

  const open = (name: string): void => route.go('workspaces', key, 'flows', name);

  function create(name: string): void {
    if (list.value?.flows.some((flow) => flow.name === name)) throw new Error(`There is already a flow named ${name}.`);
    if (!drafts.has(draftKey(key, name))) drafts.set(draftKey(key, name), { yaml: starter, replaces: 'none' });
    open(name);
  }
</script>

<div class="card">
  <Loaded load={list}>
    {#snippet children({ flows })}
      <header>
        <span class="grow muted">This workspace's flows, and the shared ones.</span>
        <button onclick={() => (naming = true)}>New flow</button>
      </header>
      <FlowRows {flows} open={({ name }) => open(name)} />
    {/snippet}
  </Loaded>
</div>

{#if naming}
  <Ask
    title="New flow"
    label="Name"
    hint="Letters, digits, dots, dashes and underscores."
    verb="Create"
    action={create}
    close={() => (naming = false)}
  />
{/if}
