<script lang="ts">
  import SecretRows from '../views/SecretRows.svelte';
  import { api, data } from './client.ts';
  import { Load } from './load.svelte.ts';
  import Loaded from './Loaded.svelte';

  const list = new Load(() => data(api.GET('/admin/secrets')));
</script>

<div>
  <h1>Secrets</h1>
  <p class="muted">An agent types these by name. Their values are never shown, here or to the agent.</p>
</div>
<div class="card">
  <Loaded load={list}>
    {#snippet children({ secrets })}<SecretRows {secrets} />{/snippet}
  </Loaded>
</div>
