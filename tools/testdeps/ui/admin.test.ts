// One person's way through the admin UI. Each test starts where the last one ended.
import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { audit, call, given, gone, loaded, markup, newPage, press, see, signedIn } from './harness.ts';
import { click, runScript, shop, stock } from './shop.ts';

const page = await signedIn();
const dialog = page.getByRole('dialog').last();
const follow = (name: string) => page.getByRole('link', { name, exact: true }).first().click();

async function confirm(button: string, verb: string): Promise<void> {
  await press(page, button);
  await press(dialog, verb);
  await page.getByRole('dialog').first().waitFor({ state: 'detached' });
}

test('the link signs in and leaves no token in the address or the history', async () => {
  assert.equal(page.url(), `${given.url}/`);
  const entries = await page.evaluate('navigation.entries().map((entry) => entry.url)');
  assert.deepEqual(entries, [`${given.url}/`]);
  await page.reload();
  await see(page, 'Sign out');
});

test('a wrong token is refused, and a pasted one works from the keyboard', async () => {
  const other = await newPage();
  await other.goto(`${given.url}/#/secrets`);
  await other.getByLabel('Token').fill('wrong');
  await other.keyboard.press('Enter');
  await other.getByRole('alert').waitFor();
  await audit(other, 'sign-in');
  await other.keyboard.type(` ${given.token} `);
  await other.keyboard.press('Enter');
  await other.getByRole('heading', { name: 'Secrets' }).waitFor();
  await press(other, 'Sign out');
  await other.reload();
  await other.getByLabel('Token').waitFor();
  await other.close();
});

test('an empty server shows how to connect an agent', async () => {
  await see(page, `${given.url}/mcp?workspace=my-agent`);
  assert.ok(!(await page.content()).includes(given.token));
  await audit(page, 'empty');
  await page.context().grantPermissions(['clipboard-read', 'clipboard-write']);
  await press(page, 'MCP config');
  await press(page, 'Copy with token');
  await see(page, 'Copied');
  const { mcpServers } = JSON.parse(await page.evaluate('navigator.clipboard.readText()'));
  assert.equal(mcpServers.browserflow.headers.Authorization, `Bearer ${given.token}`);
});

test('cards change as sessions open and end', async () => {
  const card = page.getByRole('listitem').filter({ hasText: 'shop' }).first();
  await stock('shop', () => see(card, /^REC$/));
  await see(card, /^capture$/);
  await see(card, markup);
  await gone(card, /^REC$/);
  await call('plain', 'PUT /flows/start', { steps: [{ tool: 'navigate', args: { url: shop } }] });
  await see(page, '2 workspaces · 1 live');
  await audit(page, 'workspaces');
});

test('without capture, Console and Network say how to get it', async () => {
  await follow('plain');
  await see(page, 'no session is open');
  const tab = page.getByRole('link', { name: 'Console', disabled: true });
  assert.match((await tab.getAttribute('title'))!, /open_session\(capture=true\)/);
  await audit(page, 'idle');
  await follow('Workspaces');
});

test('Activity lists calls as they finish, beside a picture of the page', async () => {
  await page.getByRole('link', { name: 'shop' }).press('Enter');
  await see(page, '1 failed request');
  await see(page, '30 min');
  await assert.rejects(
    call('shop', 'POST /browser/interact/click', { selector: { text: 'Nothing' }, wait_timeout: 0 }),
  );
  await see(page, 'not_found');
  const picture = page.getByAltText('The page in');
  await loaded(picture);
  const before = await picture.getAttribute('src');
  await runScript('shop', 'basket.textContent = "Basket (2)"');
  await page.waitForFunction((before) => document.querySelector<HTMLImageElement>('main img')!.src !== before, before);
  await audit(page, 'activity');
});

test('Console filters, follows, pauses and clears', async () => {
  await follow('Console');
  await see(page, `Careful ${markup}`);
  await audit(page, 'console');
  await press(page, 'Errors');
  await gone(page, 'Careful');
  await see(page, 'No stock');
  await press(page, 'All');
  await page.getByLabel('Filter messages').fill('READY');
  await see(page, 'Shop ready');
  await gone(page, 'No stock');
  await page.getByLabel('Filter messages').clear();

  await press(page, 'Live');
  await see(page, 'Live · 0 messages');
  await runScript('shop', 'console.debug("first")');
  await see(page, 'first');
  await press(page, 'Pause');
  await runScript('shop', 'console.log("second")');
  await see(page, 'Paused · 1 message · 1 new');
  assert.equal(await page.getByText('second').count(), 0);
  await press(page, 'Resume');
  await see(page, 'second');

  await press(page, 'Captured');
  await confirm('Clear', 'Clear messages');
  await see(page, 'No messages');
});

test('Network filters, shows a request with its bodies, and exports HAR', async () => {
  await follow('Network');
  await see(page, '/api/basket');
  await audit(page, 'network');
  await press(page, /\/api\/basket/);
  await press(dialog, 'Fetch request body');
  await see(dialog, '{"item":"teapot"}');
  await page.keyboard.press('Escape');
  await page.locator('button:focus', { hasText: '/api/basket' }).waitFor();

  await press(page, 'Failed');
  await gone(page, '/api/basket');
  await press(page, /\/api\/stock/);
  await see(dialog, 'Response headers');
  await press(dialog, 'Fetch body');
  await see(dialog, `No stock ${markup}`);
  await audit(page, 'request');
  await press(dialog, 'Close');

  const [download] = await Promise.all([page.waitForEvent('download'), press(page, 'Export HAR')]);
  assert.match(download.suggestedFilename(), /\.har$/);

  await press(page, 'Live');
  await see(page, 'Live · 0 requests');
  await click('shop', 'Add to basket');
  await click('shop', 'Check stock');
  await see(page, 'Live · 2 requests');
  assert.equal(await page.getByRole('button', { name: '/api/' }).count(), 1, 'Failed is still chosen');
  await press(page, 'Captured');
  await press(page, 'All');
  await confirm('Clear', 'Clear requests');
  await see(page, 'No requests');
});

test('Files previews, plays, keeps and deletes', async () => {
  await follow('Files');
  await loaded(page.locator('main img'));
  await audit(page, 'files');
  await press(page, /shop\.png/);
  await loaded(dialog.getByAltText('shop.png'));
  await audit(page, 'file');
  await press(dialog, 'Keep');
  await see(page, 'Screenshots 0');

  await writeFile(`${given.dataDir}/workspaces/shop/files/${markup}.txt`, 'Put here by hand');
  await press(page, /^Kept/);
  await see(page, `${markup}.txt`);
  await audit(page, 'kept');

  await press(page, 'Recordings 1');
  await press(page, /\.(mp4|webm)/);
  await loaded(dialog.locator('video'));
  await press(dialog, 'Close');
  await confirm('Empty folder', 'Delete all');

  await press(page, 'Downloads 1');
  await press(page, /\.csv/);
  await see(dialog, `teapot,${markup}`);
  await audit(page, 'text-file');
  await press(dialog, 'Delete');
  await press(dialog, 'Delete file');
  await see(page, 'Downloads 0');
  const { files, folders } = await call('shop', 'GET /files');
  assert.ok(files.some(({ name }: any) => name === 'shop.png'));
  assert.ok(folders.every(({ count }: any) => count === 0));
});

test('a flow runs with its parameters and their defaults', async () => {
  await follow('Flows');
  await see(page, `Engrave a teapot ${markup}`);
  await audit(page, 'flows');
  await press(page, 'engrave');
  await page.getByLabel('name').fill('For Ada');
  await press(page, 'Run flow');
  await see(page, 'ok · 2 of 2 steps');
  await see(page, '"value": "For Ada"');
  await audit(page, 'flow');
});

test('a flow is validated, edited, moved and deleted', async () => {
  await press(page, 'Edit');
  const editor = page.getByLabel('YAML');
  await editor.fill('# Mine\nsteps:\n  - {tool: navigat}\n');
  await press(page, 'Save');
  await see(page, 'Line 3');
  await audit(page, 'flow-editor');
  await follow('History');
  await page.goBack();
  assert.match(await editor.inputValue(), /navigat/, 'the draft outlasts a look at another tab');
  await editor.fill('# Mine\nsteps:\n  - {tool: outline}\n');
  await press(page, 'Validate');
  await see(page, 'Valid: 1 step');
  assert.equal((await call('shop', 'GET /flows/engrave')).steps.length, 2, 'nothing is saved yet');
  await press(page, 'Save');
  await see(page, 'Saved engrave');

  await press(page, 'Move');
  await dialog.getByLabel('To workspace').fill('global');
  await press(dialog, 'Move flow');
  await page.getByRole('table', { name: 'Flows' }).getByText('shared').waitFor();
  assert.match((await call('plain', 'GET /admin/workspaces/plain/flows/engrave')).yaml, /^# Mine/);
  await press(page, 'engrave');
  await press(page, 'Move');
  await dialog.getByLabel('To workspace').fill('shop');
  await press(dialog, 'Move flow');
  await press(page, 'engrave');
  await confirm('Delete flow', 'Delete flow');
  await see(page, 'No flows');

  await press(page, 'New flow');
  await dialog.getByLabel('Name').fill('fresh');
  await press(dialog, 'Create');
  await page.route('**/flows/fresh', (route) =>
    route.request().method() === 'PUT' ? editor.fill('# Later').then(() => route.continue()) : route.continue(),
  );
  await press(page, 'Save');
  await see(page, 'Saved fresh');
  await page.unrouteAll();
  assert.equal(await editor.inputValue(), '# Later', 'what is typed during a save is kept');
  await press(page, 'Discard changes');
});

test('a shared flow is deleted for every workspace', async () => {
  await press(page, 'Move');
  await dialog.getByLabel('To workspace').fill('global');
  await press(dialog, 'Move flow');
  await page.getByRole('table', { name: 'Flows' }).getByText('shared').waitFor();
  await press(page, 'fresh');
  await press(page, 'Delete flow');
  await see(dialog, 'every workspace loses it');
  await press(dialog, 'Delete flow');
  await see(page, 'No flows');
  const { flows } = await call('plain', 'GET /flows');
  assert.deepEqual(
    flows.map(({ name }: any) => name),
    ['start'],
  );
});

test('Site data shows and forgets', async () => {
  await follow('Site data');
  await see(page, 'restored whenever');
  await audit(page, 'sites');
  await press(page, '127.0.0.1');
  await see(dialog, 'basket');
  await see(dialog, markup);
  await audit(page, 'site');
  await press(page, 'Forget this site');
  // Browsers can close a dialog that lies under another.
  await page.evaluate('document.querySelector("main dialog").close()');
  await gone(page, 'Forget this site');
  const forgetting = page.waitForRequest((request) => request.method() === 'DELETE');
  await press(dialog, 'Forget');
  assert.match((await forgetting).url(), /\/site-data\/127\.0\.0\.1$/);
  await see(page, 'No saved site data');
});

test('History lists origins and clears all but the current one', async () => {
  await follow('History');
  await call('shop', 'POST /browser/navigate', { url: shop.replace('127.0.0.1', 'localhost') });
  const history = page.getByRole('table', { name: 'History' });
  await see(history, 'localhost');
  await see(history, markup);
  await audit(page, 'history');
  await confirm('Clear', 'Clear history');
  await gone(history, markup);
  await see(history, 'localhost');
});

test('a question does not outlast its page', async () => {
  await page.goto(`${given.url}/#/workspaces/plain`);
  await see(page, 'no session is open');
  await press(page, 'Delete');
  await see(dialog, 'Delete plain?');
  await page.goBack();
  await dialog.waitFor({ state: 'detached' });
  await page.getByRole('heading', { name: 'shop' }).waitFor();
});

test('End and Delete ask first, and other watchers see it', async () => {
  const watcher = await signedIn();
  await press(page, 'End');
  await audit(page, 'confirm');
  await press(dialog, 'Cancel');
  assert.ok((await call('shop', 'GET /browser')).live);
  await confirm('End', 'End session');
  await see(page, 'capture paused');
  await see(watcher, '2 workspaces · 0 live');
  await confirm('Delete', 'Delete workspace');
  await see(page, '1 workspace · 0 live');
  await see(watcher, '1 workspace · 0 live');
  assert.equal((await call('shop', 'GET /files')).count, 0);
  await watcher.close();
  await page.goBack();
  await see(page, 'No such workspace');
});

test('Secrets gives names and never values', async () => {
  await follow('Secrets');
  await see(page, 'shop-login');
  assert.ok(!(await page.content()).includes('hunter2'));
  await audit(page, 'secrets');
});

test('Settings gives the status, and each value with its source', async () => {
  await follow('Settings');
  await see(page, 'Browsers open');
  await see(page.getByRole('row', { name: /^route_prefix/ }), 'flag');
  assert.ok(!(await page.content()).includes(given.token));
  await page.getByLabel('Filter settings').fill('session.');
  await audit(page, 'settings');
});

test('a server that does not answer is reported, until it does', async () => {
  await page.route('**/admin/secrets', (route) => route.abort(), { times: 1 });
  await follow('Secrets');
  await see(page, 'The server did not answer.');
  await audit(page, 'failure');
  await press(page, 'Try again');
  await see(page, 'shop-login');

  await page.route('**/admin/events', (route) => route.abort());
  await page.reload();
  await see(page, 'reconnecting');
  await page.unrouteAll();
  await gone(page, 'reconnecting');
});

test('the wiki is rendered, and leads back', async () => {
  await page.goto(`${given.url}/wiki/admin.md`);
  await loaded(page.locator('main img'));
  await audit(page, 'wiki');
  await follow('Workspaces');
  await see(page, '1 workspace');
});

test('signing out asks about a draft, and leaves none for the next person', async () => {
  await page.goto(`${given.url}/#/workspaces/plain/flows/start`);
  await press(page, 'Edit');
  await press(page, 'Sign out');
  await see(dialog, 'plain/start');
  await press(dialog, 'Discard and sign out');
  await page.getByLabel('Token').fill(given.token);
  await page.keyboard.press('Enter');
  await see(page, 'Run flow');
  assert.equal(await page.getByLabel('YAML').count(), 0);
  assert.equal(await page.getByRole('dialog').count(), 0);
});
