<!-- @component A modal dialog, open for as long as it is drawn. -->
<script lang="ts">
  import type { Snippet } from 'svelte';

  interface Props {
    title: string;
    wide?: boolean;
    close: () => void;
    children: Snippet;
  }
  const { title, wide = false, close, children }: Props = $props();

  function open(dialog: HTMLDialogElement): () => void {
    const opener = document.activeElement;
    dialog.showModal();
    // The browser gives the focus back only for a dialog that is closed, not for one that is removed.
    return () => queueMicrotask(() => opener instanceof HTMLElement && opener.focus());
  }
</script>

<dialog class={['card', { wide }]} aria-label={title} closedby="any" onclose={close} {@attach open}>
  <header>
    <h2 class="grow">{title}</h2>
    <button class="quiet" aria-label="Close" onclick={close}>✕</button>
  </header>
  {@render children()}
</dialog>

<style>
  dialog {
    --preview-height: 58dvh;
    width: 28rem;
    max-width: calc(100vw - 1.5rem);
    padding: 0;
    box-shadow: 0 20px 60px #0005;
    color: inherit;
    overflow-y: auto;
  }
  .wide {
    width: 58rem;
    max-height: 90dvh;
    margin-top: 5dvh;
  }
  dialog::backdrop {
    background: #0a0b1099;
  }
  dialog > :global(footer) {
    justify-content: end;
    font-size: inherit;
  }
</style>
