// Packs dist/ into squashline.vsix. A warning from vsce or an oversized result is an error.
import { spawnSync } from 'node:child_process';
import { renameSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { pageOptions } from './extension-pages';
import { main, ROOT, VSIX } from './project';

const MAX_BYTES = 3_000_000;

main(() => {
  const draft = join(ROOT, `draft-${process.pid}.vsix`);
  const vsce = join(ROOT, 'node_modules/@vscode/vsce/vsce');
  const args = ['package', '--no-dependencies', '--allow-missing-repository', ...pageOptions(), '--out', draft];
  const { status, stdout, stderr } = spawnSync(process.execPath, [vsce, ...args], { cwd: ROOT, encoding: 'utf8' });
  try {
    const output = (stdout + stderr).replaceAll(draft, VSIX);
    if (status !== 0 || /\bWARNING\b|::warning/.test(output))
      throw new Error(`${output}\nvsce did not package cleanly.`);
    const { size } = statSync(draft);
    if (size > MAX_BYTES) throw new Error(`${output}\nThe VSIX is ${size} bytes; the limit is ${MAX_BYTES}.`);
    renameSync(draft, VSIX);
    console.log(`Packaged ${VSIX} (${Math.round(size / 1000)} kB)`);
  } finally {
    rmSync(draft, { force: true });
  }
});
