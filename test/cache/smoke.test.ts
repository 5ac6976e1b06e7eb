import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { describe, expect, it, onTestFinished } from 'vitest';
import { runSmoke } from '../../scripts/smoke-checks';
import { Catalog, DEFAULT_MODEL } from '../../src/models/catalog';
import { StandIn } from '../support/api/stand-in';

async function startApi(options?: Parameters<typeof StandIn.start>[0]) {
  const api = await StandIn.start(options);
  api.respond(({ body }) =>
    body.messages.at(-1).content.at(-1).type === 'tool_result'
      ? { text: 'The last one.' }
      : { thinking: 'I need the file.', calls: [{ name: 'read', input: { path: 'limits.ts' } }] },
  );
  onTestFinished(() => api.close());
  return api;
}

function smoke(api: StandIn, more = {}) {
  return runSmoke({
    apiKey: api.key,
    baseUrl: api.url,
    model: DEFAULT_MODEL,
    catalog: new Catalog(),
    now: api.now,
    ...more,
  });
}

async function runScript(api: StandIn, env: Record<string, string>) {
  const home = mkdtempSync(join(tmpdir(), 'squashline-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const options = { cwd: resolve(import.meta.dirname, '../..'), env: { HOME: home, ...env } };
  return promisify(execFile)(process.execPath, ['--import', 'tsx', 'scripts/smoke.ts', '--base-url', api.url], options);
}

describe('the smoke script', () => {
  it('prints a table of passed checks, for a few cents', async () => {
    const api = await startApi({ clock: Date.now });
    const { stdout } = await runScript(api, { ANTHROPIC_API_KEY: api.key });
    for (const name of [
      'Keep-warm',
      'Tail squash',
      'Undo',
      'Middle squash',
      'Forecast against bill',
      'One-hour marker',
    ]) {
      expect(stdout).toMatch(new RegExp(`^${name} .* ok$`, 'm'));
    }
    expect(stdout).toMatch(/Spent: \$0\.0\d\d$/m);
    expect(stdout).not.toContain(api.key);
    expect(api.rejected).toEqual([]);
    expect(api.requests.filter(({ kind }) => kind === 'prewarm')).toHaveLength(1);
  });

  it('sends nothing without a key', async () => {
    const api = await startApi();
    await expect(runScript(api, {})).rejects.toMatchObject({
      code: 1,
      stderr: expect.stringContaining('Set ANTHROPIC_API_KEY'),
    });
    expect(api.requests).toEqual([]);
  });

  it.each([
    ['expire', 'old entries expire'],
    ['stayWarm', 'old entries stay warm'],
  ] as const)('finds out the renewal %s when it may wait', async (renewal, remark) => {
    const api = await startApi({ renewal });
    const { checks } = await smoke(api, { sleep: async (milliseconds: number) => api.advance(milliseconds) });
    expect(checks.filter(({ passed }) => !passed)).toEqual([]);
    expect(checks.find(({ name }) => name === 'Old entry')?.remark).toBe(remark);
    expect(checks.at(-1)?.name).toBe('That entry, six minutes later');
  });

  it('fails when the cache does not do what was forecast', async () => {
    const api = await startApi();
    api.respond(() => (api.evictCache(), { text: 'Done.' }));
    const { checks } = await smoke(api);
    expect(checks.find(({ name }) => name === 'Tail squash')?.passed).toBe(false);
  });

  it('names the cause when a request is refused', async () => {
    const { checks } = await smoke(await startApi(), { apiKey: 'another-made-up-key' });
    expect(checks).toEqual([{ name: 'Request', passed: false, remark: expect.stringMatching(/key/i) }]);
  });
});
