// What the suites share: the server that internal/e2e started, a browser, and the checks that every view gets.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { after } from 'node:test';
import type Axe from 'axe-core';
import { chromium, type BrowserContextOptions, type Frame, type Locator, type Page } from 'playwright-core';

export const given = JSON.parse(process.env.BROWSERFLOW_TEST_UI!) as {
  url: string;
  token: string;
  dataDir: string;
  chromium: string;
  /** A folder for pictures of the views, if they are wanted. */
  pictures: string;
  /** Each resource's URI template, with its view. */
  views: Record<string, string>;
  /** Whether to take the longer way through each proof. */
  full: boolean;
  /** How many workspaces appear while the list is open. */
  arrivals: number;
  /** How many events flood the live tail. */
  flood: number;
  /** An access token of bob's. */
  bob: string;
};

/** Calls the REST API as an agent would. */
export async function call(workspace: string, route: string, body?: object, token = given.token): Promise<any> {
  const [method, path] = route.split(' ');
  const response = await fetch(given.url + path, {
    method,
    headers: { Authorization: `Bearer ${token}`, 'X-Workspace': workspace, 'Content-Type': 'application/json' },
    body: body && JSON.stringify(body),
  });
  const text = await response.text();
  assert.ok(response.ok, `${route}: ${text}`);
  return JSON.parse(text);
}

const browser = await chromium.launch({ executablePath: given.chromium });
after(() => browser.close());

const faults = new WeakMap<Page, string[]>();

/** A page whose exceptions and CSP violations fail the next audit. */
export async function newPage(options: BrowserContextOptions = {}): Promise<Page> {
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, ...options });
  page.setDefaultTimeout(30_000);
  const seen: string[] = [];
  faults.set(page, seen);
  page.on('pageerror', (error) => seen.push(error.stack ?? error.message));
  page.on('console', (entry) => /Content Security Policy|Trusted/.test(entry.text()) && seen.push(entry.text()));
  return page;
}

/** Opens the admin UI by the link that `serve` prints. */
export async function signedIn(): Promise<Page> {
  const page = await newPage();
  await page.goto(`${given.url}/#token=${given.token}`);
  await page.getByRole('heading', { name: 'Workspaces', exact: true }).waitFor();
  return page;
}

/** Text that a page controls. Were it ever taken for markup, it would make the element that audit looks for. */
export const markup = '<img src=x id=injected>';

export function see(within: Page | Frame | Locator, text: string | RegExp): Promise<void> {
  return within.getByText(text).filter({ visible: true }).first().waitFor();
}

export function gone(within: Page | Frame | Locator, text: string | RegExp): Promise<void> {
  return within.getByText(text).filter({ visible: true }).first().waitFor({ state: 'detached' });
}

export function press(within: Page | Frame | Locator, name: string | RegExp): Promise<void> {
  return within.getByRole('button', { name, exact: true }).click();
}

const looks = [
  { name: 'light', colorScheme: 'light', width: 1280 },
  { name: 'narrow-dark', colorScheme: 'dark', width: 375 },
] as const;

declare const axe: typeof Axe;
const axeSource = await readFile(new URL(import.meta.resolve('axe-core/axe.min.js')), 'utf8');

async function seriousViolations(frame: Frame): Promise<string[]> {
  if (!(await frame.evaluate('"axe" in window'))) await frame.evaluate(axeSource);
  // Only this summary leaves the page: copying axe's whole report out costs as much as making it.
  return frame.evaluate(async () => {
    const { violations } = await axe.run({ resultTypes: ['violations'], preload: false });
    return violations
      .filter(({ impact }) => impact === 'serious' || impact === 'critical')
      .map(({ id, nodes }) => `${id}: ${nodes[0]?.html} ${nodes[0]?.failureSummary}`);
  });
}

let audits = 0;

/**
 * Checks the view as it stands: narrow and dark, then wide and light. axe-core is most of these suites' cost, so
 * outside a full run the looks take turns at it, and a layout that it has seen before is spared.
 */
export async function audit(page: Page, name: string, frame = page.mainFrame(), seenBefore = false): Promise<void> {
  const turn = seenBefore ? undefined : looks[audits++ % looks.length];
  for (const look of looks.toReversed()) {
    await page.emulateMedia({ colorScheme: look.colorScheme });
    await page.setViewportSize({ width: look.width, height: 800 });
    // A frame learns of its new size a moment after its page.
    await frame.waitForFunction((narrow) => innerWidth <= 375 === narrow, look.width === 375);
    if (given.pictures) await page.screenshot({ path: `${given.pictures}/${name}-${look.name}.png` });
    if (given.full || look === turn) assert.deepEqual(await seriousViolations(frame), [], `${name}, ${look.name}`);
    const overflow = await frame.evaluate('document.documentElement.scrollWidth - innerWidth');
    assert.ok(Number(overflow) <= 0, `${name}, ${look.name}: ${overflow} px too wide`);
  }
  assert.equal(await frame.locator('#injected').count(), 0, `${name} took text for markup`);
  assert.deepEqual(faults.get(page), [], name);
}

/** Waits until the picture or video has loaded. */
export async function loaded(media: Locator): Promise<void> {
  await media.evaluate(async (element: HTMLImageElement | HTMLVideoElement) => {
    if ('play' in element) return element.play();
    // A picture that refreshes fails to decode when its source changes meanwhile.
    for (let source = ''; source !== element.src;) {
      source = element.src;
      await element.decode().catch((error: unknown) => {
        if (element.src === source) throw error;
      });
      if (element.complete && element.naturalWidth) return;
    }
  });
}
