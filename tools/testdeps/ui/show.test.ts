import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Client, StreamableHTTPClientTransport } from '@modelcontextprotocol/client';
import { getToolUiResourceUri, RESOURCE_MIME_TYPE } from '@modelcontextprotocol/ext-apps/app-bridge';
import { build } from 'esbuild';
import type { Frame } from 'playwright-core';
import { audit, call, given, gone, loaded, markup, newPage, press, see } from './harness.ts';
import { serve, stock } from './shop.ts';

await stock('shop');

const extensions = { 'io.modelcontextprotocol/ui': { mimeTypes: [RESOURCE_MIME_TYPE] } };
const client = new Client({ name: 'host', version: '1' }, { capabilities: { extensions } });
const requestInit = { headers: { Authorization: `Bearer ${given.token}`, 'X-Workspace': 'shop' } };
await client.connect(new StreamableHTTPClientTransport(new URL(`${given.url}/mcp`), { requestInit }));
after(() => client.close());

const { tools } = await client.listTools();
const appURI = getToolUiResourceUri(tools.find(({ name }) => name === 'show')!)!;
const app = (await client.readResource({ uri: appURI })).contents[0] as any;
assert.equal(app.mimeType, RESOURCE_MIME_TYPE);

// The policy that the MCP Apps specification has a host build from the resource's metadata.
const domains = app._meta.ui.csp.resourceDomains.join(' ');
const policy = `default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; img-src data: ${domains}; media-src data: ${domains}`;
const bundle = await build({ entryPoints: [`${import.meta.dirname}/host.ts`], bundle: true, write: false });
const host = await serve(({ url }, response) => {
  const html = { 'Content-Type': 'text/html; charset=utf-8' };
  if (url === '/app') response.writeHead(200, { ...html, 'Content-Security-Policy': policy }).end(app.text);
  else if (url === '/host.js') response.end(bundle.outputFiles[0]!.text);
  else
    response
      .writeHead(200, html)
      .end('<meta name="color-scheme" content="light dark"><script src="/host.js"></script>');
});

const page = await newPage();
const told: string[] = [];
await page.exposeFunction('callTool', (params: any) => client.callTool(params));
await page.exposeFunction('tell', (what: string) => told.push(what));
await page.goto(host);

async function show(uri: string): Promise<Frame> {
  await page.evaluate((uri) => (window as any).show(uri), uri);
  return page.mainFrame().childFrames()[0]!;
}

const failed = (await call('shop', 'GET /browser/network?filter=failed')).requests[0].id;
const [recording] = (await call('shop', 'GET /files/recordings')).files;

/** For each resource: a URI that matches it, and something that its view shows. */
const samples: Record<string, [uri: string, shows: string]> = {
  'workspace://current': ['', markup],
  'workspace://console': ['', `Careful ${markup}`],
  'workspace://network': ['', '/api/stock?item=teapot'],
  'workspace://network/{id}': [`workspace://network/${failed}`, 'Response headers'],
  'workspace://files': ['', 'shop.html'],
  'workspace://files/screenshots': ['', 'shop.png'],
  'workspace://files/recordings': ['', recording.name],
  'workspace://files/downloads': ['', '.csv'],
  'workspace://files/{name}': ['workspace://files/shop.html', 'text/html'],
  'workspace://files/{folder}/{name}': [recording.uri, 'video/'],
  'workspace://site-data': ['', '127.0.0.1'],
  'workspace://site-data/{site}': ['workspace://site-data/127.0.0.1', markup],
  'flow://flows': ['', `Engrave a teapot ${markup}`],
  'flow://flows/{name}': ['flow://flows/engrave', '${name}'],
  'flow://schema': ['', '"steps"'],
  'secret://secrets': ['', 'shop-login'],
  'skill://browserflow/SKILL.md': ['', 'outline'],
  'skill://browserflow/references/{name}': ['skill://browserflow/references/FLOWS.md', 'run_flow'],
};

const listed = [
  ...(await client.listResources()).resources.map(({ uri }) => uri),
  ...(await client.listResourceTemplates()).resourceTemplates.map(({ uriTemplate }) => uriTemplate),
].map((uri) => uri.replace(/\{\?.*/, ''));

const audited = new Set<string>();

for (const template of new Set([...listed, ...Object.keys(given.views)])) {
  if (template === appURI) continue;
  test(`draws ${template}`, async () => {
    const [uri, shows] = samples[template] ?? ['', ''];
    assert.ok(shows || template.startsWith('skill://'), 'a new resource needs a sample here');
    const view = await show(uri || template);
    await view.getByRole('heading', { level: 1 }).waitFor();
    if (shows) await see(view, shows);
    assert.equal(await view.getByRole('alert').count(), 0);
    const layout = given.views[template] ?? 'document';
    await audit(page, `show-${template.replaceAll(/\W+/g, '-')}`, view, audited.has(layout));
    audited.add(layout);
  });
}

test('drills down to a body, tells the model, and comes back', async () => {
  const view = await show('workspace://current');
  await press(view, 'Network');
  await see(view, '/api/basket');
  await press(view, 'Failed');
  await gone(view, '/api/basket');
  await press(view, /\/api\/stock/);
  await press(view, 'Fetch body');
  await see(view, `{"error":"No stock ${markup}"}`);
  assert.match(told.at(-1)!, new RegExp(`workspace://network/${failed}`));
  await press(view, 'Back');
  await press(view, 'Back');
  await see(view, 'Idle timeout');
});

test('pictures load and videos play under the host’s policy', async () => {
  const view = await show('workspace://files');
  await press(view, 'screenshots (1)');
  await press(view, /shop\.png/);
  await loaded(view.getByAltText('shop.png'));
  await press(view, 'Open');
  await view.locator('[aria-busy=false]').waitFor();
  assert.match(told.at(-1)!, /\/links\/shop\/screenshots\/shop\.png/);
  await loaded((await show(recording.uri)).locator('video'));
});

test('a document’s links lead to resources', async () => {
  const view = await show('skill://browserflow/SKILL.md');
  await view.getByRole('region', { name: 'Document' }).getByRole('button').first().click();
  await see(view.locator('header'), 'skill://browserflow/references/');
});

test('a failure shows as its message', async () => {
  const alert = (await show('flow://flows/missing')).getByRole('alert');
  assert.match((await alert.textContent())!, /^[^{]*missing/);
});
