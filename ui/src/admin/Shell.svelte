<!-- @component Everything that a signed-in person sees. -->
<script lang="ts">
  import Empty from '../parts/Empty.svelte';
  import { api, data } from './client.ts';
  import { credential } from './credential.svelte.ts';
  import Feedback from './Feedback.svelte';
  import { feedback } from './feedback.svelte.ts';
  import { Load } from './load.svelte.ts';
  import { route } from './route.svelte.ts';
  import Secrets from './Secrets.svelte';
  import Settings from './Settings.svelte';
  import { drafts } from './workspace/drafts.ts';
  import Workspace from './workspace/Workspace.svelte';
  import WorkspaceList from './WorkspaceList.svelte';
  import { provideWorkspaces, Workspaces } from './workspaces.svelte.ts';

  const workspaces = provideWorkspaces(new Workspaces());
  const status = new Load(() => data(api.GET('/admin/status')), 15_000);
  const principal = $derived(status.value?.principal);

  const [page = 'workspaces', key, tab = 'activity', item] = $derived(route.parts);
  const pages: Record<string, string> = { workspaces: 'Workspaces', secrets: 'Secrets', settings: 'Settings' };

  // A sign-in that expires keeps its drafts, but whoever comes after a sign-out may be someone else.
  function signOut(): void {
    const leave = async (): Promise<void> => {
      drafts.clear();
      feedback.toast = feedback.question = undefined;
      credential.forget();
    };
    if (!drafts.size) return void leave();
    feedback.confirm({
      title: 'Sign out?',
      goes: `Unsaved changes to ${[...drafts.keys()].join(', ')} are lost.`,
      stays: 'Saved flows stay.',
      verb: 'Discard and sign out',
      action: leave,
    });
  }

  let main: HTMLElement;
  const place = $derived(key ?? pages[page] ?? 'Not found');
  $effect(() => {
    document.title = `${place} · browserflow`;
    // As after loading a page, the keyboard and a screen reader start at the new content.
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  });
</script>

<header class="top">
  <a class="brand" href="#/"><img src="assets/icon.svg" alt="" width="24" height="24" />browserflow</a>
  <nav aria-label="Main">
    {#each Object.entries(pages) as [name, label] (name)}
      <a href="#/{name}" aria-current={name === page || undefined}>{label}</a>
    {/each}
    <a href="wiki/">Wiki</a>
  </nav>
  <div class="row">
    {#if workspaces.offline}
      <span class="pill dot warn" role="status" title={workspaces.offline}>reconnecting</span>
    {:else if status.value}
      {const ready = $derived(status.value.status === 'ok')}
      <a href="#/settings" class={['pill dot', ready ? 'good' : 'bad']}>
        {status.value.backend}
        {ready ? 'ready' : 'degraded'}
      </a>
    {/if}
    <span class="muted wide-only">{principal?.username ?? principal?.subject}</span>
    <button class="quiet" onclick={signOut}>Sign out</button>
  </div>
</header>

<main class="stack" tabindex="-1" bind:this={main}>
  {#if page === 'workspaces' && key}
    {#key key}<Workspace {key} {tab} {item} />{/key}
  {:else if page === 'workspaces'}
    <WorkspaceList withToken={principal?.kind === 'admin'} />
  {:else if page === 'secrets'}
    <Secrets />
  {:else if page === 'settings'}
    <Settings {status} />
  {:else}
    <Empty title="No such page"><a href="#/">See the workspaces</a></Empty>
  {/if}
</main>

<Feedback />

<style>
  main {
    max-width: 84rem;
    margin: 0 auto;
    padding: 1.5rem var(--gutter) 3rem;
  }
</style>
