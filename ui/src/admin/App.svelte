<script lang="ts">
  import Loading from '../parts/Loading.svelte';
  import { message } from '../parts/format.ts';
  import { credential } from './credential.svelte.ts';
  import { isBackFromIssuer, redeemAnswer } from './oidc.ts';
  import { route } from './route.svelte.ts';
  import Shell from './Shell.svelte';
  import SignIn from './SignIn.svelte';

  let redeeming = $state(false);
  if (isBackFromIssuer()) {
    redeeming = true;
    void redeemAnswer()
      .then(
        (grant) => credential.keep(grant),
        (failure: unknown) => credential.forget(message(failure)),
      )
      .then(() => (redeeming = false));
  }
  route.read();
</script>

<svelte:window onhashchange={() => route.read()} />

{#if redeeming}
  <Loading />
{:else if credential.grant}
  {#key credential.signIns}<Shell />{/key}
{:else}
  <SignIn />
{/if}
