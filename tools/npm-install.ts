// Installs the npm packages of each given folder, unless they are newer than its lock file.
import { execSync } from 'node:child_process';
import { statSync } from 'node:fs';
import { join } from 'node:path';

function modifiedAt(path: string): number {
  return statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
}

for (const folder of process.argv.slice(2)) {
  if (modifiedAt(join(folder, 'node_modules/.package-lock.json')) < modifiedAt(join(folder, 'package-lock.json'))) {
    execSync('npm ci --ignore-scripts --no-audit --no-fund --loglevel error', { cwd: folder, stdio: 'inherit' });
  }
}
