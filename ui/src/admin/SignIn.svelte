<script lang="ts">
  import Failure from '../parts/Failure.svelte';
  import { message } from '../parts/format.ts';
  import { api, data } from './client.ts';
  import { credential } from './credential.svelte.ts';
  import { Load } from './load.svelte.ts';
  import { leaveForIssuer } from './oidc.ts';

  const info = new Load(() => data(api.GET('/info')));
  const issuer = $derived(info.value?.oidc);
  let token = $state('');
  document.title = 'Sign in · browserflow';

  function submit(event: SubmitEvent): void {
    event.preventDefault();
    credential.signIn(token);
  }

  const explain = (failure: unknown): void => credential.forget(message(failure));
</script>

<main class="stack">
  <p class="brand"><img src="assets/icon.svg" alt="" width="32" height="32" />browserflow</p>
  <form class="card stack" onsubmit={submit}>
    <h1>Sign in</h1>
    {#if credential.problem || info.error}<Failure error={credential.problem || info.error} />{/if}
    {#if issuer}
      <button type="button" class="primary" onclick={() => leaveForIssuer(issuer).catch(explain)}>
        Continue with single sign-on
      </button>
    {/if}
    <label class="field">
      Token
      <input type="password" autocomplete="current-password" required bind:value={token} {@attach (i) => i.focus()} />
    </label>
    <button class={{ primary: !issuer }}>Sign in</button>
    <p class="muted small">Or follow the link that <code>browserflow serve</code> prints. It signs you in.</p>
  </form>
  <a href="wiki/">Read the wiki</a>
</main>

<style>
  main {
    justify-items: center;
    gap: 1.5rem;
    padding: 14dvh var(--gutter) 2rem;
  }
  .brand {
    font-size: 1.3rem;
  }
  form {
    width: min(24rem, 100%);
    padding: 1.6rem;
  }
  input,
  button {
    min-height: 2.4rem;
  }
</style>
