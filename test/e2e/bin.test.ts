// The command line as a user gets it: installed away from the checkout, with none of its dependencies.
import { execFile } from 'node:child_process';
import { cpSync, readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, test } from 'vitest';
import { ROOT } from '../../scripts/project';
import { StandIn } from '../support/api/stand-in';
import { Sandbox, writeFiles } from '../support/editor/sandbox';

const exec = promisify(execFile);
let sandbox: Sandbox;
let api: StandIn;

beforeEach(async () => {
  sandbox = new Sandbox();
  api = await StandIn.start();
});
afterEach(async () => {
  sandbox.remove();
  await api.close();
});

async function installAndUse(source: string) {
  const prefix = join(sandbox.root, 'installed');
  writeFiles(prefix, { 'package.json': '{}' });
  await exec('npm', ['install', '--prefix', prefix, '--prefer-offline', '--no-audit', '--no-fund', source], {
    cwd: prefix,
  });
  expect(readdirSync(join(prefix, 'node_modules')).filter((name) => !name.startsWith('.'))).toEqual(['squashline']);
  expect(readdirSync(join(prefix, 'node_modules/squashline/dist'))).toEqual([
    'THIRD-PARTY-NOTICES.txt',
    'cli.js',
    'mcp.js',
    'plugin',
    'run.js',
    'sdk.js',
  ]);

  const options = { cwd: sandbox.workspace, env: { ...sandbox.env, ANTHROPIC_API_KEY: api.key } };
  const bin = join(prefix, 'node_modules/.bin/squashline');
  const squashline = async (...args: string[]) => (await exec(bin, args, options)).stdout;
  await squashline('install-plugin');
  expect(readdirSync(join(sandbox.home, '.claude/skills/squashline/.claude-plugin'))).toContain('plugin.json');
  writeFiles(sandbox.workspace, { 'notes.txt': 'The port is 4711.\n'.repeat(500) });
  api.script({ calls: [{ name: 'read', input: { path: 'notes.txt' } }] }, { text: 'It is 4711.' });

  expect(await squashline('run', 'Which port?', '--base-url', api.url, '--log', 'log.jsonl')).toContain('It is 4711.');
  await squashline('squash', 'log.jsonl', '--from', '2', '--to', '2', '--summary', 'Port 4711.', '--out', 'new.jsonl');
  const { turns } = JSON.parse(await squashline('log', 'new.jsonl', '--json'));
  expect(turns.map(({ kind }: { kind: string }) => kind)).toEqual(['prompt', 'conclusion', 'reply']);

  // A write that the system cuts short leaves the file as it was, and the agent is told.
  const large = `first\n${'A line of the old text.\n'.repeat(12_000)}`;
  writeFiles(sandbox.workspace, { 'large.txt': large });
  api.script(
    { calls: [{ name: 'read', input: { path: 'large.txt', limit: 1 } }] },
    { calls: [{ name: 'edit', input: { path: 'large.txt', old_string: 'first', new_string: 'second' } }] },
    { text: 'It failed.' },
  );
  const run = [bin, 'run', 'Edit it.', '--yes', '--base-url', api.url, '--log', 'limited.jsonl'];
  await exec('sh', ['-c', 'ulimit -f 200; exec "$@"', 'sh', ...run], options);
  expect(readFileSync(join(sandbox.workspace, 'large.txt'), 'utf8') === large).toBe(true);
  expect(JSON.stringify(api.requests.at(-1)!.body)).toContain('nothing was changed (EFBIG');
  expect(api.rejected).toEqual([]);
}

test('works when installed from npm pack', async () => {
  await exec('npm', ['pack', '--pack-destination', sandbox.root], { cwd: ROOT });
  await installAndUse(
    join(
      sandbox.root,
      readdirSync(sandbox.root).find((name) => name.endsWith('.tgz'))!,
    ),
  );
});

test('works when installed from a git URL', async () => {
  // A repository of its own, so that the test covers the files as they are now, committed or not.
  const repository = join(sandbox.root, 'repository');
  const isSource = (path: string) => !['.git', '.cache', 'node_modules', 'dist'].includes(relative(ROOT, path));
  cpSync(ROOT, repository, { recursive: true, filter: isSource });
  const identity = ['-c', 'user.name=test', '-c', 'user.email=test@example.invalid'];
  for (const args of [['init'], ['add', '.'], ['commit', '-m', 'Test']]) {
    await exec('git', [...identity, ...args], { cwd: repository, env: sandbox.env });
  }
  await installAndUse(`git+${pathToFileURL(repository).href}`);
});
