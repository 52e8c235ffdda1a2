<script lang="ts">
  import type { BodyPart, BodyResult, Header, RequestDetail } from '../api/schema.gen.ts';
  import Facts from '../parts/Facts.svelte';
  import Failure from '../parts/Failure.svelte';
  import Pairs from '../parts/Pairs.svelte';
  import { bytes, clock, count, duration, message } from '../parts/format.ts';
  import StatusPill from './StatusPill.svelte';

  interface Props {
    request: RequestDetail;
    fetchBody: (part: BodyPart, offset: number) => Promise<BodyResult>;
  }
  const { request, fetchBody }: Props = $props();

  let body = $state.raw<BodyResult & { part: BodyPart }>();
  let error = $state('');
  let busy = $state(false);

  async function read(part: BodyPart, offset = 0): Promise<void> {
    const earlier = offset ? (body?.text ?? '') : '';
    busy = true;
    error = '';
    try {
      const next = await fetchBody(part, offset);
      body = { ...next, part, text: earlier + (next.text ?? '') };
    } catch (failure) {
      error = message(failure);
    }
    busy = false;
  }

  const pairs = (headers: Header[] = []): [string, string][] => headers.map(({ name, value }) => [name, value]);
</script>

<div class="stack padded">
  <p class="mono"><StatusPill {request} /> <b>{request.method}</b> {request.url}</p>
  {#if request.error}<p class="notice bad">{request.error}</p>{/if}
  <Facts
    facts={{
      Started: clock(request.at),
      Time: duration(request.took_ms),
      Type: request.type,
      Content: request.mime,
      Size: bytes(request.size),
      From: request.from,
    }}
  />
  <div class="row">
    <button disabled={busy} onclick={() => read('response')}>Fetch body</button>
    {#if request.method !== 'GET'}
      <button disabled={busy} onclick={() => read('request')}>Fetch request body</button>
    {/if}
  </div>
  {#if error}
    <Failure {error} />
  {:else if body}
    {const { part, next_offset } = $derived(body)}
    {#if body.binary}
      <p class="notice">The {part} body is not text: {body.mime}, {bytes(body.size)}.</p>
    {:else if body.text}
      <pre>{body.text}</pre>
    {:else}
      <p class="notice">The {part} body is empty.</p>
    {/if}
    {#if next_offset}<button disabled={busy} onclick={() => read(part, next_offset)}>Read on</button>{/if}
  {/if}
  <Pairs title="Response headers" pairs={pairs(request.response_headers)} />
  <Pairs title="Request headers" pairs={pairs(request.request_headers)} />
  {#if request.headers_dropped}<p class="muted">{count(request.headers_dropped, 'header')} not kept</p>{/if}
</div>
