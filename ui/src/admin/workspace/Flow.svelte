<script lang="ts">
  import Empty from '../../parts/Empty.svelte';
  import FlowView from '../../views/FlowView.svelte';
  import { api, data, Refusal } from '../client.ts';
  import { feedback } from '../feedback.svelte.ts';
  import Loaded from '../Loaded.svelte';
  import { href, route } from '../route.svelte.ts';
  import { useWorkspaces } from '../workspaces.svelte.ts';
  import Ask from './Ask.svelte';
  import { draftKey, drafts } from './drafts.ts';
  import FlowEditor from './FlowEditor.svelte';
  import FlowRun from './FlowRun.svelte';
  import { loadLive } from './load.ts';

  const { key, name, admin }: { key: string; name: string; admin: boolean } = $props();
  const workspaces = useWorkspaces();
  const params = $derived({ path: { key, name } });
  const draft = $derived(draftKey(key, name));
  let moving = $state(false);

  /** It is null for a flow that has not been saved. */
  const stored = loadLive(() =>
    data(api.GET('/admin/workspaces/{key}/flows/{name}', { params })).catch((failure: unknown) => {
      if (failure instanceof Refusal && failure.status === 404) return null;
      throw failure;
    }),
  );

  const leave = (): void => route.go('workspaces', key, 'flows');

  const destinations = $derived(['global', ...workspaces.rows.map((row) => row.key)]);

  const moveTo = (to: string): Promise<unknown> =>
    api.POST('/admin/workspaces/{key}/flows/{name}/move', { params, body: { to } });

  async function move(to: string): Promise<void> {
    // A mistyped name would make a new workspace.
    if (!destinations.includes(to)) throw new Error(`There is no workspace named ${to}.`);
    await moveTo(to);
    leave();
  }

  function remove(shared = false): void {
    feedback.confirm({
      title: `Delete ${name}?`,
      goes: shared ? 'The flow is shared, so every workspace loses it for good.' : 'The flow is deleted for good.',
      stays: 'Files that its runs made stay.',
      verb: 'Delete flow',
      async action() {
        // The server deletes only a workspace's own flows.
        if (shared) await moveTo(key);
        shared = false;
        await api.DELETE('/admin/workspaces/{key}/flows/{name}', { params });
        leave();
      },
    });
  }
</script>

<Loaded load={stored}>
  {#snippet children(flow)}
    <!-- A run takes the saved flow, so none is offered beside a draft. -->
    {const runnable = $derived(flow && !flow.broken && !drafts.has(draft))}
    <div class={{ split: runnable }}>
      <section class="card">
        <header>
          <a href={href('workspaces', key, 'flows')}>Flows</a>
          <span class="muted" aria-hidden="true">/</span>
          <h2>{name}</h2>
          {#if flow?.shared}<span class="pill">shared</span>{/if}
          <span class="grow"></span>
          {#if flow && !drafts.has(draft) && (admin || !flow.shared)}
            <button onclick={() => drafts.set(draft, { yaml: flow.yaml ?? '', replaces: flow.revision })}>Edit</button>
            {#if admin}<button onclick={() => (moving = true)}>Move</button>{/if}
            <button class="bad" onclick={() => remove(flow.shared)}>Delete flow</button>
          {:else if flow?.shared && !admin}
            <span class="muted small">Only an admin changes a shared flow.</span>
          {/if}
        </header>
        {#if drafts.has(draft)}
          <FlowEditor {key} {name} shared={flow?.shared} reload={stored.reload} />
        {:else if flow}
          <FlowView {flow} />
        {:else}
          <Empty title="No such flow" />
        {/if}
      </section>
      {#if flow && runnable}<FlowRun {key} {flow} />{/if}
    </div>
  {/snippet}
</Loaded>

{#if moving}
  <Ask
    title="Move {name}"
    label="To workspace"
    hint="global is the library that every workspace shares. A flow there of the same name is never overwritten."
    verb="Move flow"
    suggestions={destinations}
    action={move}
    close={() => (moving = false)}
  />
{/if}
