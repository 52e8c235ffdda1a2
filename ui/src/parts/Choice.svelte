<!-- @component A few options, of which one is chosen. -->
<script lang="ts" generics="Value extends string">
  interface Props {
    label: string;
    options: Record<Value, string>;
    value: Value;
  }
  let { label, options, value = $bindable() }: Props = $props();
</script>

<div role="group" aria-label={label}>
  {#each Object.keys(options) as Value[] as option (option)}
    <button class="quiet" aria-pressed={option === value} onclick={() => (value = option)}>{options[option]}</button>
  {/each}
</div>

<style>
  div {
    display: flex;
    flex-wrap: wrap;
    padding: 2px;
    border-radius: var(--radius);
    background: var(--sunken);
  }
  button {
    min-height: 1.75rem;
    padding-block: 0;
    border-radius: 5px;
  }
  button.quiet[aria-pressed='true'] {
    border-color: var(--line-strong);
    background: var(--surface);
    color: var(--text);
  }
</style>
