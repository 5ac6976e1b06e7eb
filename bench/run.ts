// `npm run bench` runs every benchmark, and `npm run bench -- NAME` one of them.

import { spawnSync } from 'node:child_process';
import { join } from 'node:path';

const NAMES = [
  'speed',
  'editor',
  'conclusions',
  'rebase',
  'rebase-tab',
  'tokens',
  'cache',
  'advisor',
  'joined',
  'approvals',
  'commands',
  'plugin',
  'tool-calls',
  'tool-output',
];

const [name, ...rest] = process.argv.slice(2);
if (name && !NAMES.includes(name)) {
  console.error(`There is no benchmark "${name}". Choose from ${NAMES.join(', ')}.`);
  process.exit(1);
}
for (const each of name ? [name] : NAMES) {
  console.log(`\n== ${each}`);
  const { status } = spawnSync(
    process.execPath,
    ['--import', 'tsx', join(import.meta.dirname, `${each}.ts`), ...rest],
    { stdio: 'inherit' },
  );
  if (status !== 0) process.exitCode = 1;
}
