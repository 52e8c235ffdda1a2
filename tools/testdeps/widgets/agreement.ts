// Compares our roles and names with Playwright's, for each control that either of us sees on the bundled pages.
// Prints {controls, disagreements} as JSON: node agreement.ts SITE_URL CHROMIUM READ_LIBRARY
import { build } from 'esbuild';
import { chromium, type Page } from 'playwright-core';

type Role = Parameters<Page['getByRole']>[0];

declare const ours: {
  allElements(): Element[];
  isVisible(element: Element): boolean;
  roleOf(element: Element): Role;
  nameOf(element: Element): string;
};

// prettier-ignore
const CONTROLS: Role[] = [
  'button', 'checkbox', 'combobox', 'gridcell', 'link', 'listbox', 'menuitem', 'menuitemcheckbox', 'menuitemradio',
  'option', 'radio', 'searchbox', 'slider', 'spinbutton', 'switch', 'tab', 'textbox', 'treeitem',
];

/** Each page, and the controls that open more of it, each clicked on a fresh visit. */
const OPENERS: Record<string, [Role, string][]> = {
  material: [
    ['combobox', 'Plan'],
    ['combobox', 'City'],
    ['button', 'Sort'],
    ['button', 'Delete'],
  ],
  pickers: [
    ['combobox', 'Flavour'],
    ['textbox', 'Arrival'],
  ],
  components: [
    ['combobox', 'Size'],
    ['tab', 'Files'],
    ['button', 'More'],
    ['button', 'Order'],
  ],
  editors: [],
  sortable: [],
};

const [site, executablePath, library] = process.argv.slice(2) as [string, string, string];
const bundle = await build({ entryPoints: [library], bundle: true, write: false, globalName: 'ours' });
const browser = await chromium.launch({ executablePath });
const page = await browser.newPage();
await page.addInitScript(`${bundle.outputFiles[0]!.text}; globalThis.ours = ours`);

/** Whether we agree, by page, role and name, so that a control counts once however often it is seen. */
const verdicts = new Map<string, boolean>();

async function compare(name: string): Promise<void> {
  await page.waitForFunction(() => document.getAnimations().every(({ playState }) => playState !== 'running'));
  const seen = await page.evaluateHandle(
    (roles) =>
      new Set(
        ours
          .allElements()
          .filter((each) => roles.includes(ours.roleOf(each)) && ours.isVisible(each))
          .filter((each) => !each.closest('[aria-hidden=true]')),
      ),
    CONTROLS,
  );
  for (const role of CONTROLS) {
    await page.getByRole(role).evaluateAll((theirs, all) => theirs.forEach((each) => all.add(each)), seen);
  }
  const controls = await seen.evaluate((all) =>
    [...all].map((each) => [ours.roleOf(each), ours.nameOf(each)] as const),
  );
  for (const [i, [role, label]] of controls.entries()) {
    const key = `${name}: ${role} "${label}"`;
    if (verdicts.has(key) && label) continue;
    const agreed = await page
      .getByRole(role || 'generic', { name: label || /^$/, exact: true })
      .evaluateAll((theirs, [all, index]) => theirs.includes([...all][index] as HTMLElement), [seen, i] as const);
    verdicts.set(key, agreed && verdicts.get(key) !== false);
  }
}

for (const [name, openers] of Object.entries(OPENERS)) {
  for (const opener of [undefined, ...openers]) {
    await page.goto(`${site}/${name}.html`);
    await page.waitForFunction('window.state');
    if (opener) await page.getByRole(opener[0], { name: opener[1] }).click({ force: true });
    await compare(name);
  }
}
await browser.close();

const disagreements = [...verdicts].filter(([, agreed]) => !agreed).map(([key]) => key);
console.log(JSON.stringify({ controls: verdicts.size, disagreements }));
