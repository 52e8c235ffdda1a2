<script lang="ts">
  import type { Request } from '../api/schema.gen.ts';

  const { request }: { request: Request } = $props();
</script>

<span class={['pill', request.failed ? 'bad' : request.status && 'good']} title={request.error}>
  {request.status ?? (request.failed ? 'failed' : 'pending')}
</span>
