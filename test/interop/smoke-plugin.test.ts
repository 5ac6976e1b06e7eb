import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterEach, beforeEach, expect, it } from 'vitest';
import { ROOT } from '../../scripts/project';
import { InstalledPlugin } from '../../src/install/installed-plugin';
import { ClaudeCode, installClaudeCode, program, type WireRequest } from './claude-code';
import { buildPlugin } from './plugin-client';
import { call, say, scope, textOf } from './plugin-wire';

let client: ClaudeCode;

beforeEach(async () => {
  await installClaudeCode();
  client = await ClaudeCode.start();
  client.variables.DISABLE_AUTO_COMPACT = undefined;
});
afterEach(() => client.stop());

function smoke(...flags: string[]) {
  const args = ['--import', 'tsx', 'scripts/smoke.ts', '--plugin', ...flags];
  return promisify(execFile)(process.execPath, args, { cwd: ROOT, env: client.environment }).catch((error) => error);
}

const codeIn = (request: WireRequest) => /E\d{6}/.exec(textOf(request))?.[0];
const reads = () => ['monday', 'tuesday', 'wednesday'].map((day) => [call('Read', { file_path: `${day}.log` })]);

it('passes beside an installed plugin, and leaves the settings as they were and no conversation', async () => {
  const folder = join(client.home, '.claude');
  const settings = '{ "verbose": true }\n';
  mkdirSync(folder);
  writeFileSync(join(folder, 'settings.json'), settings);
  await new InstalledPlugin(await buildPlugin(), folder).install();
  client.script.push(
    ...reads(),
    (request) => [scope(2, undefined, `Job 1-97 failed with ${codeIn(request)}.`)],
    (request) => [say(`It is ${codeIn(request)}.`)],
  );
  const { stdout, code } = await smoke('--claude', program);
  expect(stdout).toMatch(
    /uses your Claude plan[^]*\$1\.00 is spent[^]*runs +ok[^]*compact_scope +ok[^]*finding +ok[^]*afterwards +ok/,
  );
  expect(code).toBeUndefined();
  expect(textOf(client.requests.at(-1)!)).not.toContain('job 0-5 copied');
  expect(readFileSync(join(folder, 'settings.json'), 'utf8')).toBe(settings);
  expect(readdirSync(join(folder, 'projects'))).toEqual([]);
});

it('stops at its limit, and fails', async () => {
  for (let round = 0; round < 20; round++)
    client.script.push(...reads().map((read) => [say('word '.repeat(8_000)), ...read]));
  const { stdout, code } = await smoke('--claude', program);
  expect(stdout).toMatch(/Claude Code runs +FAILED \(.*budget[^]*Spent: \$1\./i);
  expect(code).toBe(1);
});

it('names a client that is not there', async () => {
  expect((await smoke('--claude', join(client.home, 'claude'))).stderr).toContain('Claude Code was not found at');
  expect(client.requests).toEqual([]);
});
