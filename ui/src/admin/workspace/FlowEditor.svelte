<script lang="ts">
  import type { FlowProblem, FlowSaved } from '../../api/schema.gen.ts';
  import { count, message } from '../../parts/format.ts';
  import { api, data, Refusal } from '../client.ts';
  import { feedback } from '../feedback.svelte.ts';
  import { draftKey, drafts } from './drafts.ts';

  interface Props {
    key: string;
    name: string;
    shared: boolean | undefined;
    reload: () => void;
  }
  const { key, name, shared, reload }: Props = $props();
  const draft = $derived(draftKey(key, name));
  const yaml = $derived(drafts.get(draft)?.yaml ?? '');
  const replaces = $derived(drafts.get(draft)?.replaces);

  let editor: HTMLTextAreaElement;
  let verdict = $state.raw<Pick<FlowSaved, 'problems' | 'warnings' | 'step_count'> & { conflict?: boolean }>();

  async function send(check_only: boolean, overwrite = false): Promise<void> {
    // The person may type on, or open another flow, before the answer comes.
    const sent = { draft, name, yaml };
    const request = {
      params: { path: { key, name } },
      body: { yaml, check_only, shared, replaces: overwrite ? undefined : replaces },
    };
    try {
      const result = await data(api.PUT('/admin/workspaces/{key}/flows/{name}', request));
      const current = drafts.get(sent.draft);
      const unchanged = current?.yaml === sent.yaml;
      if (unchanged) verdict = result;
      if (!result.saved) return;
      if (unchanged) drafts.delete(sent.draft);
      else if (current) drafts.set(sent.draft, { ...current, replaces: result.revision });
      reload();
      await feedback.act(async () => [`Saved ${sent.name}.`, ...(result.warnings ?? [])].join(' '));
    } catch (failure) {
      verdict = {
        problems: [{ message: message(failure) }],
        conflict: failure instanceof Refusal && failure.status === 409,
      };
    }
  }

  function edit(text: string): void {
    drafts.set(draft, { yaml: text, replaces });
    verdict = undefined;
  }

  function discard(): void {
    drafts.delete(draft);
    reload();
  }

  function select({ line = 1 }: FlowProblem): void {
    const lines = editor.value.split('\n');
    const end = lines.slice(0, line).join('\n').length;
    editor.setSelectionRange(end - (lines[line - 1]?.length ?? 0), end);
    editor.focus();
  }
</script>

<div class="stack padded">
  <textarea
    class="mono"
    aria-label="YAML"
    rows="12"
    wrap="off"
    spellcheck="false"
    bind:this={editor}
    bind:value={() => yaml, edit}
    {@attach (editor) => editor.focus()}></textarea>
  <div class="row">
    <button class="primary" onclick={() => send(false)}>Save</button>
    <button onclick={() => send(true)}>Validate</button>
    {#if verdict?.conflict}<button class="bad" onclick={() => send(false, true)}>Overwrite</button>{/if}
    <button class="quiet" onclick={discard}>Discard changes</button>
  </div>
  {#if verdict}
    <div class="stack" role="status">
      {#each verdict.problems ?? [] as problem}
        <p class="notice bad">
          {#if problem.line}<button class="link" onclick={() => select(problem)}>Line {problem.line}</button>{/if}
          {problem.message}
        </p>
      {:else}
        <p class="notice good">Valid: {count(verdict.step_count ?? 0, 'step')}.</p>
      {/each}
      {#each verdict.warnings ?? [] as warning}<p class="notice warn">{warning}</p>{/each}
    </div>
  {/if}
</div>

<style>
  textarea {
    padding: 0.7rem;
    line-height: 1.6;
    resize: vertical;
    field-sizing: content;
    min-height: 11rem;
    max-height: 55dvh;
  }
</style>
