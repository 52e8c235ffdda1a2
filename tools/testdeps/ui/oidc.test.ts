import assert from 'node:assert/strict';
import { test } from 'node:test';
import type { Page } from 'playwright-core';
import { audit, call, given, newPage, press, see } from './harness.ts';

const steps = [{ tool: 'outline' }];
await call('bobs', 'PUT /flows/look', { steps }, given.bob);
await call('admins', 'PUT /flows/look', { steps });

async function signInAs(person: string, route: string): Promise<Page> {
  const page = await newPage();
  await page.goto(`${given.url}/${route}`);
  await press(page, 'Continue with single sign-on');
  await page.getByLabel('Login').fill(person);
  await press(page, 'Sign in');
  await see(page.getByRole('banner'), person);
  return page;
}

test('an admin comes back to the page that they left, and sees everything', async () => {
  const page = await signInAs('ada', '#/settings');
  assert.equal(page.url(), `${given.url}/#/settings`);
  await see(page, 'oidc.issuer');
  await page.getByRole('link', { name: 'Workspaces' }).click();
  await see(page, '2 workspaces');
});

test('an access token is renewed before it expires', async () => {
  const page = await signInAs('ada', '');
  await page.clock.setFixedTime(Date.now() + 50 * 60_000);
  const renewal = page.waitForResponse((response) => /refresh_token/.test(response.request().postData() ?? ''));
  const read = page.waitForRequest('**/admin/secrets');
  await page.getByRole('link', { name: 'Secrets' }).click();
  const { access_token } = await (await renewal).json();
  assert.equal((await read).headers().authorization, `Bearer ${access_token}`);
  await see(page, 'No secrets');
});

test('anyone else sees only their own', async () => {
  const page = await signInAs('bob', '');
  await see(page, '1 workspace ');
  await call('admins', 'PUT /flows/again', { steps });
  await call('bobs-second', 'PUT /flows/look', { steps }, given.bob);
  await see(page, '2 workspaces');
  assert.equal(await page.getByText('admins').count(), 0);
  await page.getByRole('link', { name: 'Settings' }).click();
  await see(page, 'Only an admin sees the configuration.');
});

test('an answer that this tab did not ask for is refused', async () => {
  const page = await newPage();
  await page.goto(`${given.url}/?code=stale&state=stale`);
  await see(page, 'did not start in this tab');
  assert.equal(page.url(), `${given.url}/`);
  await see(page, 'single sign-on');
  await audit(page, 'single-sign-on');
});
