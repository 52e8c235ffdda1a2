// Builds dist: the admin UI as a shell with assets, and the MCP App as one document.
// Names are fixed and nothing in the output depends on the time or the folder, so the same source gives the same bytes.
import { writeFile } from 'node:fs/promises';
import { svelte } from '@sveltejs/vite-plugin-svelte';
import { build, type InlineConfig, type Rolldown } from 'vite';

const root = import.meta.dirname;

function config(options: InlineConfig['build']): InlineConfig {
  return {
    root,
    base: './',
    configFile: false,
    logLevel: 'warn',
    plugins: [svelte({ configFile: false, compilerOptions: { runes: true, discloseVersion: false } })],
    build: { target: ['chrome123', 'firefox128', 'safari17.5'], modulePreload: false, cssCodeSplit: false, ...options },
  };
}

await build(
  config({
    license: { fileName: 'licenses/admin.md' },
    rolldownOptions: { output: { entryFileNames: 'assets/admin.js', assetFileNames: 'assets/admin[extname]' } },
  }),
);

const { output } = (await build(
  config({
    write: false,
    license: { fileName: 'licenses/app.md' },
    rolldownOptions: { input: 'src/show/main.ts', output: { codeSplitting: false } },
  }),
)) as Rolldown.RolldownOutput;
const script = output[0].code.replaceAll(/<(?=\/script|!--)/gi, '\\x3c');
const asset = (ending: string): string =>
  output.flatMap((file) => (file.type === 'asset' && file.fileName.endsWith(ending) ? [file.source] : [])).join('');

await writeFile(`${root}/dist/licenses/app.md`, asset('.md'));
await writeFile(
  `${root}/dist/app.html`,
  `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>browserflow</title>
<style>${asset('.css')}</style>
</head>
<body>
<script type="module">${script}</script>
</body>
</html>
`,
);
