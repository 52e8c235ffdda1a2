// These show that what is drawn stays small and the controls work under load. They take no timings.
import assert from 'node:assert/strict';
import { mkdir } from 'node:fs/promises';
import { test } from 'node:test';
import { call, given, press, see, signedIn } from './harness.ts';
import { runScript, shop } from './shop.ts';

const page = await signedIn();
const elements = (): Promise<number> => page.locator('*').count();

test('the list takes 1,000 workspaces, as events and on a fresh load', async () => {
  const names = Array.from({ length: 1000 }, (_, n) => `agent-${999 - n}`);
  for (const name of names.splice(0, given.arrivals))
    await call(name, 'PUT /flows/look', { steps: [{ tool: 'outline' }] });
  await see(page, `${given.arrivals.toLocaleString('en')} workspaces`);
  // The rest are folders, as a restart leaves them.
  for (const name of names) await mkdir(`${given.dataDir}/workspaces/${name}`);
  await page.reload();
  await see(page, '1,000 workspaces');
  assert.ok((await elements()) < 2500);
  await page.getByLabel('Filter workspaces').pressSequentially('agent-999');
  await see(page, 'agent-999');
  assert.equal(await page.getByRole('listitem').count(), 1);
});

test(`the live tail takes ${given.flood} events`, async () => {
  await call('agent-999', 'POST /browser', { url: shop, capture: true });
  await page.getByRole('link', { name: 'agent-999' }).click();
  await page.getByRole('link', { name: 'Console' }).click();
  await press(page, 'Live');
  await see(page, /Live · \d/);
  await page.getByRole('button', { name: 'Clear' }).click();

  async function useControls(): Promise<void> {
    await press(page, 'Pause');
    await see(page, /Paused/);
    await press(page, 'Resume');
    assert.ok((await elements()) < 1500);
  }
  const burst = 500;
  const script = 'for (let n = 1; n <= args[1]; n++) console.log("line", args[0] + n)';
  for (let from = 0; from < given.flood; from += burst) {
    await Promise.all([runScript('agent-999', script, from, burst), useControls()]);
  }

  // Each event is either received or counted as dropped.
  await page.waitForFunction((sent) => {
    const counts = document.querySelector('main footer')!.textContent.replaceAll(',', '').match(/\d+/g)!;
    return counts.reduce((sum, count) => sum + Number(count), 0) === sent;
  }, given.flood);
  await runScript('agent-999', 'console.log("the last word")');
  await see(page, 'the last word');
});
