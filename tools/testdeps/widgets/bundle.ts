// Bundles each page into a folder as NAME.html, with its script and styles: node bundle.ts FOLDER
import fs from 'node:fs';
import path from 'node:path';
import { build } from 'esbuild';

const folder = process.argv[2]!;
const sources = fs.globSync(path.join(import.meta.dirname, 'pages/*'));

await build({
  entryPoints: sources,
  outdir: folder,
  bundle: true,
  format: 'esm',
  jsx: 'automatic',
  define: { 'process.env.NODE_ENV': '"production"' },
  logLevel: 'error',
});

for (const { name } of sources.map((source) => path.parse(source))) {
  const styles = fs.existsSync(path.join(folder, `${name}.css`)) ? `<link rel="stylesheet" href="${name}.css">` : '';
  fs.writeFileSync(
    path.join(folder, `${name}.html`),
    `<!doctype html><meta charset="utf-8"><title>${name}</title>${styles}
     <div id="app"></div><script type="module" src="${name}.js"></script>`,
  );
}
