<!-- @component Asks for the name of a flow or a workspace, and does something with it. -->
<script lang="ts">
  import Failure from '../../parts/Failure.svelte';
  import { message } from '../../parts/format.ts';
  import Dialog from '../Dialog.svelte';

  interface Props {
    title: string;
    label: string;
    hint: string;
    verb: string;
    suggestions?: string[];
    action: (name: string) => unknown;
    close: () => void;
  }
  const { title, label, hint, verb, suggestions = [], action, close }: Props = $props();
  const id = $props.id();
  let name = $state('');
  let error = $state('');

  async function submit(event: SubmitEvent): Promise<void> {
    event.preventDefault();
    try {
      await action(name);
    } catch (failure) {
      error = message(failure);
    }
  }
</script>

<Dialog {title} {close}>
  <form class="stack padded" onsubmit={submit}>
    <label class="field">
      {label}
      <!-- svelte-ignore a11y_autofocus (in a dialog, it says where the focus goes) -->
      <input required autofocus pattern={String.raw`[A-Za-z0-9][\w.\-]{0,63}`} list={id} bind:value={name} />
    </label>
    <datalist {id}>
      {#each suggestions as value (value)}<option {value}></option>{/each}
    </datalist>
    <p class="muted small">{hint}</p>
    {#if error}<Failure {error} />{/if}
    <button class="primary">{verb}</button>
  </form>
</Dialog>
