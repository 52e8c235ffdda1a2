<!-- @component How to point an agent or a script at this server. -->
<script lang="ts">
  import Choice from '../parts/Choice.svelte';
  import { root } from './client.ts';
  import { credential } from './credential.svelte.ts';

  /** An issuer's access token soon expires, so only the server's own is worth copying. */
  const { withToken }: { withToken: boolean } = $props();

  const clients = { claude: 'Claude Code', json: 'MCP config', curl: 'curl' };
  let client = $state<keyof typeof clients>('claude');

  const placeholder = '<token>';

  function recipe(token: string): string {
    const url = `${root}/mcp?workspace=my-agent`;
    const authorization = `Bearer ${token}`;
    const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;
    const header = `--header ${quoted(`Authorization: ${authorization}`)}`;
    switch (client) {
      case 'claude':
        return `claude mcp add --transport http browserflow \\\n  ${quoted(url)} \\\n  ${header}`;
      case 'json': {
        const browserflow = { type: 'http', url, headers: { Authorization: authorization } };
        return JSON.stringify({ mcpServers: { browserflow } }, null, 2);
      }
      case 'curl':
        return `curl ${quoted(`${root}/browser/navigate?workspace=my-agent`)} \\\n  ${header} \\\n  --json '{"url": "example.com"}'`;
    }
  }

  let outcome = $state('');

  async function copy(): Promise<void> {
    try {
      await navigator.clipboard.writeText(recipe((withToken && credential.grant?.token) || placeholder));
      outcome = `Copied for ${clients[client]}`;
    } catch {
      outcome = 'This browser did not let the page copy. Select the text instead.';
    }
  }
</script>

<div class="stack padded">
  <p>A workspace appears here at its first call. Give each agent a workspace of its own.</p>
  <div class="row">
    <Choice label="Client" options={clients} bind:value={client} />
    <span class="grow"></span>
    <span class="muted" role="status">{outcome}</span>
    <button onclick={copy}>{withToken ? 'Copy with token' : 'Copy'}</button>
  </div>
  <pre>{recipe(placeholder)}</pre>
  <p class="muted">The <a href="wiki/">wiki</a> covers other clients, and running with no server.</p>
</div>
