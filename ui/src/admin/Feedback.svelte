<script lang="ts">
  import Failure from '../parts/Failure.svelte';
  import { message } from '../parts/format.ts';
  import Dialog from './Dialog.svelte';
  import { feedback, type Question } from './feedback.svelte.ts';
  import { route } from './route.svelte.ts';

  let busy = $state(false);
  let error = $state('');

  function close(): void {
    feedback.question = undefined;
    error = '';
  }

  // A question is about the page that asked it. After Back or Forward, its action would reach another workspace.
  $effect(() => {
    void route.parts;
    return close;
  });

  async function agree(question: Question): Promise<void> {
    busy = true;
    await question.action().then(close, (failure: unknown) => (error = message(failure)));
    busy = false;
  }
</script>

{#if feedback.question}
  {const question = $derived(feedback.question)}
  <Dialog title={question.title} {close}>
    <div class="stack padded">
      <p>{question.goes}</p>
      <p class="muted">{question.stays}</p>
      {#if error}<Failure {error} />{/if}
    </div>
    <footer>
      <button onclick={close}>Cancel</button>
      <button class="primary bad" disabled={busy} onclick={() => agree(question)}>{question.verb}</button>
    </footer>
  </Dialog>
{/if}

<div class="toast" aria-live="polite">
  {#if feedback.toast}
    <div class={['card notice row', feedback.toast.failed && 'bad']}>
      <span class="grow">{feedback.toast.text}</span>
      <button class="quiet" aria-label="Dismiss" onclick={() => (feedback.toast = undefined)}>✕</button>
    </div>
  {/if}
</div>

<style>
  .toast {
    position: fixed;
    right: 1rem;
    bottom: 1rem;
    max-width: min(28rem, 100vw - 2rem);
  }
  .toast div {
    padding-block: 0.4rem;
    border-color: var(--line-strong);
    box-shadow: 0 8px 30px #0003;
  }
</style>
