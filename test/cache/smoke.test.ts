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

async function runScript(api: StandIn, env: Record<string, string>, ...flags: string[]) {
  const home = mkdtempSync(join(tmpdir(), 'squashline-'));
  onTestFinished(() => rmSync(home, { recursive: true }));
  const options = { cwd: resolve(import.meta.dirname, '../..'), env: { HOME: home, USERPROFILE: home, ...env } };
  return promisify(execFile)(
    process.execPath,
    ['--import', 'tsx', 'scripts/smoke.ts', '--base-url', api.url, ...flags],
    options,
  );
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

describe('the smoke script with --agent', () => {
  const reads = ['monday', 'tuesday', 'wednesday'].map((day) => ({
    calls: [{ name: 'read', input: { path: `${day}.log` } }],
  }));

  /** A model that does the job, and knows only what each request holds. */
  async function run(summaryOf: (code: string) => string) {
    const api = await startApi({ clock: Date.now });
    let step = 0;
    api.respond(({ body }) => {
      const code = /E\d{6}/.exec(JSON.stringify(body.messages))?.[0] ?? 'unknown';
      const squash = { calls: [{ name: 'compact_scope', input: { summary: summaryOf(code), discard_from: 2 } }] };
      return [...reads, squash][step++] ?? { text: `It is ${code}.` };
    });
    return { api, ...(await runScript(api, { ANTHROPIC_API_KEY: api.key }, '--agent').catch((error) => error)) };
  }

  it('states its cost, and passes a model that squashes and finishes', async () => {
    const { api, stdout, code } = await run((found) => `Job 1-97 failed with ${found}.`);
    expect(stdout).toMatch(/Expect about \$.*\$0\.50 is spent[^]*compact_scope +ok[^]*finding +ok[^]*afterwards +ok/);
    expect(code).toBeUndefined();
    expect(api.requests).toHaveLength(5);
    expect(api.rejected).toEqual([]);
  });

  it('fails a summary that drops the finding', async () => {
    const { stdout, code } = await run(() => 'I read three logs.');
    expect(stdout).toMatch(/keeps the finding +FAILED/);
    expect(code).toBe(1);
  });

  it('stops a model that never ends at the limit', async () => {
    const api = await startApi({ clock: Date.now });
    api.respond(
      () => (api.evictCache(), { text: `${api.requests.length} `.repeat(2_000), ...reads[api.requests.length % 3] }),
    );
    const { stdout } = await runScript(api, { ANTHROPIC_API_KEY: api.key }, '--agent').catch((error) => error);
    expect(stdout).toMatch(/FAILED \(Paused after spending[^]*Spent: \$0\.[5-7]/);
  });
});
