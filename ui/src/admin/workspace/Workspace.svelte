<script lang="ts">
  import Empty from '../../parts/Empty.svelte';
  import Pills from '../../views/Pills.svelte';
  import Session from '../../views/Session.svelte';
  import { api, data } from '../client.ts';
  import { feedback } from '../feedback.svelte.ts';
  import Loaded from '../Loaded.svelte';
  import { href, route } from '../route.svelte.ts';
  import { useWorkspaces } from '../workspaces.svelte.ts';
  import Activity from './Activity.svelte';
  import Console from './Console.svelte';
  import Files from './Files.svelte';
  import Flow from './Flow.svelte';
  import Flows from './Flows.svelte';
  import History from './History.svelte';
  import { loadLive } from './load.ts';
  import Network from './Network.svelte';
  import SiteData from './SiteData.svelte';

  const { key, tab, item }: { key: string; tab: string; item: string | undefined } = $props();
  const workspaces = useWorkspaces();
  const params = $derived({ path: { key } });
  const current = loadLive(() => data(api.GET('/admin/workspaces/{key}', { params })));
  const unknown = $derived(workspaces.list.value && !workspaces.rows.some((row) => row.key === key));

  const tabs = {
    activity: 'Activity',
    console: 'Console',
    network: 'Network',
    files: 'Files',
    flows: 'Flows',
    'site-data': 'Site data',
    history: 'History',
  };
  const lacksCapture = (tab: string): boolean => ['console', 'network'].includes(tab) && !current.value?.capture;

  function end(): void {
    feedback.confirm({
      title: 'End this session?',
      goes: 'The browser closes, with its tabs and any login that was not saved. A call under way is cut short.',
      stays: 'Files, flows, saved site data and history stay.',
      verb: 'End session',
      action: () => api.DELETE('/admin/workspaces/{key}/session', { params }).then(current.reload),
    });
  }

  function remove(): void {
    feedback.confirm({
      title: `Delete ${key}?`,
      goes: 'Its session ends. Its files, flows, saved site data and history are deleted for good.',
      stays: 'Shared flows and secrets stay.',
      verb: 'Delete workspace',
      async action() {
        await api.DELETE('/admin/workspaces/{key}', { params });
        workspaces.list.reload();
        route.go();
      },
    });
  }
</script>

<div class="row">
  <h1><a href="#/">Workspaces</a> <span aria-hidden="true">/</span> {key}</h1>
  {#if !unknown}
    {#if current.value}<Pills summary={current.value} />{/if}
    <span class="grow"></span>
    {#if current.value?.live}<button onclick={end}>End</button>{/if}
    <button class="bad" onclick={remove}>Delete</button>
  {/if}
</div>

{#if unknown}
  <div class="card"><Empty title="No such workspace">It appears here at its first call.</Empty></div>
{:else}
  <div class="card">
    <Loaded load={current}>
      {#snippet children(current)}<Session {current} />{/snippet}
    </Loaded>
  </div>

  <nav aria-label="Workspace">
    {#each Object.entries(tabs) as [name, label] (name)}
      {#if lacksCapture(name)}
        <span role="link" aria-disabled="true" title="Needs open_session(capture=true)">{label}</span>
      {:else}
        <a href={href('workspaces', key, name)} aria-current={name === tab ? 'page' : undefined}>{label}</a>
      {/if}
    {/each}
  </nav>

  {#if lacksCapture(tab)}
    {#if current.value}
      <div class="card">
        <Empty title="Capture is off">It starts with <code>open_session(capture=true)</code>.</Empty>
      </div>
    {/if}
  {:else if tab === 'console'}
    <Console {key} />
  {:else if tab === 'network'}
    <Network {key} />
  {:else if tab === 'files'}
    <Files {key} />
  {:else if tab === 'flows' && item}
    {#key item}<Flow {key} name={item} admin={current.value?.principal.admin ?? false} />{/key}
  {:else if tab === 'flows'}
    <Flows {key} />
  {:else if tab === 'site-data'}
    <SiteData {key} />
  {:else if tab === 'history'}
    <History {key} />
  {:else}
    <Activity {key} live={current.value?.live ?? false} />
  {/if}
{/if}

<style>
  h1 {
    margin-right: 0.3rem;
  }
  h1 * {
    color: var(--muted);
    font-weight: 450;
  }
  nav {
    display: flex;
    flex-wrap: wrap;
    column-gap: 0.25rem;
    box-shadow: 0 -1px var(--line) inset;
  }
  nav > * {
    flex: none;
    padding: 0.5rem 0.75rem;
    border-bottom: 2px solid transparent;
    color: var(--muted);
    font-weight: 530;
    outline-offset: -2px;
  }
  nav span {
    opacity: 0.5;
    cursor: not-allowed;
  }
  nav a:hover,
  nav [aria-current] {
    color: var(--text);
    text-decoration: none;
  }
  nav [aria-current] {
    border-color: var(--accent);
  }
</style>
