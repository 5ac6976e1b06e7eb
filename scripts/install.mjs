// Installs the dependencies when they are missing or out of date. Plain JavaScript, because tsx is one of them.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const root = new URL('..', import.meta.url);
const read = (path) => JSON.parse(readFileSync(new URL(path, root), 'utf8'));
// npm lists what it has installed in this file, in the format of the lock file.
const RECORD = 'node_modules/.package-lock.json';

const installed = existsSync(new URL(RECORD, root)) ? read(RECORD).packages : {};
const stale = Object.entries(read('package-lock.json').packages).some(([path, wanted]) => {
  const forAnotherPlatform = wanted.optional && !installed[path];
  return path !== '' && !forAnotherPlatform && installed[path]?.version !== wanted.version;
});

if (stale) {
  const options = { cwd: fileURLToPath(root), stdio: 'inherit', shell: true };
  process.exit(spawnSync('npm ci --include=dev --no-audit --no-fund', options).status ?? 1);
}
