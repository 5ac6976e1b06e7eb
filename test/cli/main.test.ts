import { execFile } from 'node:child_process';
import {
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { build } from 'esbuild';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { startProxy } from '../support/api/proxy';
import { StandIn } from '../support/api/stand-in';
import { writeFiles } from '../support/editor/sandbox';
import { answer, call, largeFiles, readParts } from '../support/harness';
import { mcpJson, oddServer, startedIn, underLauncher } from '../support/mcp/servers';
import { isRunning } from '../support/processes';
import { scratchFolder, TranscriptBuilder } from '../support/transcript-builder';
import { isWindows } from '../support/platform';

const home = realpathSync.native(mkdtempSync(join(tmpdir(), 'squashline-')));
const cli = join(home, 'cli.js');

beforeAll(() => build({ entryPoints: ['src/cli/main.ts'], outfile: cli, bundle: true, platform: 'node' }));
afterAll(() => rmSync(home, { recursive: true }));

function squashline(
  args: string[],
  { cwd = home, key, variables }: { cwd?: string; key?: string; variables?: object } = {},
) {
  const env = { PATH: process.env.PATH, HOME: home, USERPROFILE: home, ANTHROPIC_API_KEY: key, ...variables };
  return new Promise<{ code: unknown; out: string; error: string }>((resolve) => {
    execFile(process.execPath, [cli, ...args], { cwd, env }, (failure, out, error) =>
      resolve({ code: failure?.code ?? 0, out, error }),
    );
  });
}

const json = async (...args: string[]) => JSON.parse((await squashline([...args, '--json'])).out);

function transcript() {
  const recorded = new TranscriptBuilder().user('Explain the \u001B[2Jparts.');
  for (const [path, text] of Object.entries(largeFiles(4))) recorded.read(path, text);
  return recorded.answer('They compute values.').write();
}

function episodes(recorded = new TranscriptBuilder()) {
  for (const [path, text] of Object.entries(largeFiles(4)))
    recorded.user(`Explain ${path}.`).read(path, text).answer(`${path} computes values.`);
  return recorded;
}

describe('rebase', () => {
  test('writes a copy within the target, which opens at the size that a dry run gave', async () => {
    const path = episodes().write();
    const out = join(scratchFolder(), 'new.jsonl');
    const target = `${(await json('log', path)).contextTokens - 5_000}`;
    const dry = await json('rebase', path, '--target', target, '--out', out, '--dry-run');
    expect([dry.path, existsSync(out)]).toEqual([null, false]);
    const result = await json('rebase', path, '--target', target, '--out', out);
    expect(result).toMatchObject({ ...dry, path: out, reached: true });
    expect(result.episodes[0]).toMatchObject({ from: 1, action: 'trim', title: expect.any(String) });
    expect(result.episodes.at(-1)).toMatchObject({ to: 12, action: 'pick' });
    const { contextTokens } = await json('log', out);
    expect(contextTokens).toBeLessThanOrEqual(Number(target));
    expect(contextTokens / result.tokensAfter).toBeCloseTo(1, 1);
    const again = await json('rebase', out, '--dry-run');
    expect(again.episodes[0]).toMatchObject({ title: result.episodes[0].title, concluded: true });
  });

  test('says when a target is out of reach, met already, or not a size', async () => {
    const path = episodes().write();
    expect((await squashline(['rebase', path, '--target', '1k', '--dry-run'])).error).toContain('cannot be reached');
    expect((await squashline(['rebase', path, '--target', '1M'])).out).toContain(
      'within the target. Nothing was written.',
    );
    expect(await squashline(['rebase', path, '--target', 'small'])).toMatchObject({
      code: 1,
      error: expect.stringContaining('such as 80k'),
    });
    expect(readdirSync(dirname(path))).toHaveLength(1);
  });

  test('log shows the episodes, which tile the turns', async () => {
    const path = episodes().write();
    const listed = (await json('log', path)).episodes;
    expect(listed.map(({ from }) => from - 1)).toEqual([0, ...listed.slice(0, -1).map(({ to }) => to)]);
    const lines = (await squashline(['log', path, '--oneline'])).out.trim().split('\n');
    expect(lines.slice(1, -1)).toEqual(listed.map(({ title }) => expect.stringContaining(title)));
  });

  test('log says why an episode inside a wider conclusion has no size', async () => {
    const recorded = new TranscriptBuilder();
    for (const [n, text] of Object.values(largeFiles(3, 900)).entries())
      recorded
        .user(`New task: explain ${['invoices', 'parsing', 'logins'][n]}`)
        .read(`${n}.ts`, text)
        .answer('Done.');
    const path = recorded.compact('All three are explained.').user('Go on.').answer('Done.').write();
    const lines = (await squashline(['log', path, '--oneline'])).out.split('\n');
    expect(lines.filter((line) => line.includes('~0')).map((line) => line.split(' ').at(-1))).toContain('squashed');
  });
});

test('with no FILE, a command takes the newest transcript of its folder and names it', async () => {
  const cwd = realpathSync(scratchFolder());
  expect(await squashline(['log'], { cwd })).toMatchObject({
    code: 1,
    error: expect.stringContaining('no transcript of'),
  });
  const project = join(home, '.claude/projects', cwd.replace(/[^a-z\d]/gi, '-'));
  const lines = readFileSync(episodes().write(), 'utf8').replaceAll(/"cwd":"[^"]*"/g, `"cwd":${JSON.stringify(cwd)}`);
  writeFiles(project, { 'old.jsonl': lines, 'recent.jsonl': lines });
  utimesSync(join(project, 'old.jsonl'), 1, 1);
  for (const args of [['log'], ['replay'], ['rebase', '--dry-run'], ['squash', '--from', '1', '--to', '3']])
    expect(await squashline(args, { cwd })).toMatchObject({ code: 0, error: expect.stringContaining('recent.jsonl') });
});

describe('on a transcript', () => {
  test('log lists what is in context, and lets no control character through', async () => {
    const path = transcript();
    const { turns, contextTokens } = await json('log', path);
    expect(turns.map(({ kind }) => kind)).toEqual(['prompt', 'reply', 'reply', 'reply', 'reply', 'reply']);
    expect(turns[1]).toMatchObject({ n: 2, phase: 'exploring', toolCallIds: [expect.stringMatching(/^toolu_/)] });
    expect(contextTokens).toBeGreaterThan(30_000);
    expect((await squashline(['log', path])).out).toContain('Explain the [2Jparts.');
  });

  test('squash writes a new transcript, and reports just what it holds', async () => {
    const path = transcript();
    const original = readFileSync(path, 'utf8');
    const out = join(scratchFolder(), 'new.jsonl');
    const result = await json('squash', path, '--from', '2', '--to', '4', '--summary', '- Nothing odd.', '--out', out);
    expect(result.tokensAfter).toBeLessThan(result.tokensBefore - 5_000);
    expect(result.conclusion).toContain('Nothing odd.');
    const written = readFileSync(out, 'utf8');
    for (const line of result.conclusion.split('\n')) expect(written).toContain(JSON.stringify(line).slice(1, -1));
    expect(readFileSync(path, 'utf8')).toBe(original);
    const reopened = await json('log', out);
    expect(reopened.turns.map(({ kind }) => kind)).toEqual(['prompt', 'conclusion', 'reply', 'reply']);
    expect(Math.abs(reopened.contextTokens / result.tokensAfter - 1)).toBeLessThan(0.05);
  });

  test('without --out, the copy goes beside the original with the command to resume it', async () => {
    const path = transcript();
    const { out } = await squashline(['squash', path, '--from', '2', '--to', '4']);
    expect(readdirSync(dirname(path))).toContain(`${/claude --resume (\S+)/.exec(out)![1]}.jsonl`);
  });

  test('recall finds a part of a name', async () => {
    expect((await json('recall', transcript(), 'part3Value17')).hits[0]).toMatchObject({
      n: 4,
      excerpt: expect.stringContaining('part3Value17'),
    });
  });

  test('replay says which suggestions it takes', async () => {
    const { out } = await squashline(['replay', transcript()]);
    expect(out).toMatch(/concluded work squashed whenever that is suggested[^]*only guesses are not taken/);
  });

  test('replay prices every policy', async () => {
    const { policies } = await json('replay', dirname(transcript()));
    expect(Object.keys(policies)).toEqual(expect.arrayContaining(['as-recorded', 'never', 'pi-1m', 'squashline']));
    expect(policies.never).toMatchObject({ contextCost: expect.any(Number), squashes: 0, rereads: 0, whileBlocked: 0 });
  });
});

test('each error is one line that names its cause, and overwrites nothing', async () => {
  const path = transcript();
  const other = join(dirname(path), 'other.txt');
  writeFileSync(other, 'Just text.\n');
  const cases: [string[], RegExp][] = [
    [[], /A command is missing/],
    [['lgo'], /Unknown command "lgo"/],
    [['log'], /FILE is missing/],
    [['log', path, '--jsno'], /Unknown option '--jsno'/],
    [['log', 'absent.jsonl'], /absent\.jsonl/],
    [['log', other], /other\.txt is not a/],
    [['squash', path, '--from', 'x', '--to', '3'], /--from needs a turn number, not "x"/],
    [['squash', path, '--from', '2', '--to', '30'], /no turn 30\. Choose within turns 1–6/],
    [['squash', path, '--from', '2', '--to', '4', '--out', other], /exists/],
    [['replay', scratchFolder()], /No recorded request/],
    [['run', 'Hello'], /ANTHROPIC_API_KEY/],
  ];
  for (const [args, cause] of cases) {
    const { code, out, error } = await squashline(args);
    expect({ code, out, lines: error.split('\n').length }, args.join(' ')).toEqual({ code: 1, out: '', lines: 2 });
    expect(error).toMatch(cause);
  }
  expect(readFileSync(other, 'utf8')).toBe('Just text.\n');
});

describe('run', () => {
  async function project(workspaces?: string[]) {
    const api = await StandIn.start({ clock: Date.now, workspaces });
    onTestFinished(() => api.close());
    const cwd = scratchFolder();
    writeFiles(cwd, { ...largeFiles(3), '.env': 'TOKEN=made-up-secret' });
    return {
      api,
      cwd,
      runWith: (variables: object, url = api.url) =>
        squashline(['run', 'Go.', '--base-url', url], { cwd, key: api.key, variables }),
      run: (...args: string[]) => squashline(['run', ...args, '--base-url', api.url], { cwd, key: api.key }),
    };
  }

  test('starts the MCP servers of --mcp-config and no others, and ends them', async () => {
    const { api, cwd, run } = await project();
    const named = mcpJson({ odd: oddServer('stubborn'), gone: { command: 'no-such-program' } });
    writeFiles(cwd, { '.mcp.json': mcpJson({ other: oddServer() }), 'named.json': named });
    const echo = (server: string) => call('mcp_call', { server, tool: 'echo', arguments: { text: `From ${server}.` } });
    const results = () => JSON.stringify(api.requests.at(-1)!.body.messages.filter(({ role }) => role === 'user'));
    api.script(echo('other'), answer());
    await run('Go.', '--yes');
    expect([results().includes('no MCP server named'), startedIn(cwd)]).toEqual([true, []]);

    api.script(echo('odd'), echo('other'), answer());
    const { code, error } = await run('Go.', '--yes', '--mcp-config', 'named.json');
    expect([code, results().match(/From \w+/g), startedIn(cwd).map(isRunning)]).toEqual([0, ['From odd'], [false]]);
    expect(error).toContain('The MCP server gone failed: the program no-such-program');

    writeFiles(cwd, { 'named.json': '{\n"mcpServers"' });
    expect((await run('Go.', '--mcp-config', 'named.json')).error).toMatch(/named.json cannot be used: line 2/);
    expect(await run('Go.', '--mcp-config', 'missing.json')).toMatchObject({
      code: 1,
      error: expect.stringContaining('missing.json does not exist'),
    });
  }, 60_000);

  test.skipIf(isWindows)(
    'an MCP server ends when the agent is killed',
    async () => {
      const { api, cwd } = await project();
      writeFiles(cwd, { 'named.json': mcpJson({ odd: underLauncher(oddServer('stubborn')) }) });
      api.script(call('mcp_find', { server: 'odd' }), call('mcp_call', { server: 'odd', tool: 'hang' }));
      const args = [cli, 'run', 'Go.', '--yes', '--base-url', api.url, '--mcp-config', 'named.json'];
      const agent = execFile(process.execPath, args, {
        cwd,
        env: { PATH: process.env.PATH, HOME: home, ANTHROPIC_API_KEY: api.key },
      });
      onTestFinished(() => void agent.kill());
      await vi.waitUntil(() => api.requests.filter(({ kind }) => kind === 'message').length === 2, 30_000);
      agent.kill('SIGKILL');
      await vi.waitFor(() => expect(startedIn(cwd).map(isRunning)).toEqual([false]), 20_000);
    },
    60_000,
  );

  test('a log is started, squashed into a new one, and continued', async () => {
    const { api, cwd, run } = await project();
    const [first, second] = [join(cwd, 'first.jsonl'), join(cwd, 'second.jsonl')];
    api.script(...readParts(1, 2, 3), answer('All read.'));
    expect(await run('Read.', '--log', first)).toMatchObject({
      code: 0,
      out: expect.stringContaining('All read.'),
      error: '',
    });
    await json('squash', first, '--from', '1', '--to', '3', '--out', second);
    expect((await json('log', second)).turns.map(({ n, kind }) => `${n} ${kind}`)).toEqual([
      '1 conclusion',
      '4 reply',
      '5 reply',
    ]);
    expect((await run('Go on.', '--log', second)).code).toBe(0);
    expect(JSON.stringify(api.requests.at(-1)!.body)).not.toContain('compute(1, 150)');
    expect(api.rejected).toEqual([]);
  });

  test('a subagent runs with or without a log, under the same approvals', async () => {
    const { api, cwd, run } = await project();
    const delegate = call('subagent', { description: 'Look around', prompt: 'Look.' });
    api.script(delegate, call('bash', { command: 'touch no' }), answer('Nothing ran.'), answer());
    expect((await run('Go.')).out).toMatch(/Subagent: Look around\n {2}Look around: .*touch no \(not run\)/);
    api.script(delegate, call('bash', { command: 'touch yes' }), answer('It ran.'), answer());
    await run('Go.', '--yes', '--log', 'log.jsonl');
    expect(['no', 'yes'].map((name) => existsSync(join(cwd, name)))).toEqual([false, true]);
    expect(JSON.stringify(api.requests.at(-1)!.body)).toContain('It ran.');
    expect((await run('Go.', '--log', 'log.jsonl.subagents/2-1.jsonl')).error).toContain("a subagent's log");
  });

  test('--yes approves commands, but not what always asks; without it nothing runs', async () => {
    const { api, cwd, run } = await project();
    api.script(call('bash', { command: 'touch no' }), answer());
    await run('Go.');
    api.script(call('bash', { command: 'touch yes' }), call('read', { path: '.env' }), answer());
    await run('Go.', '--yes');
    expect(['no', 'yes'].map((name) => existsSync(join(cwd, name)))).toEqual([false, true]);
    expect(JSON.stringify(api.requests.at(-1)!.body)).not.toContain('made-up-secret');
  });

  test('a key that needs a workspace is told of the flag, and no variable stands in for it', async () => {
    const { run, runWith } = await project(['wrkspc_one']);
    const { error } = await runWith({
      ANTHROPIC_WORKSPACE_ID: 'wrkspc_one',
      ANTHROPIC_CUSTOM_HEADERS: 'anthropic-workspace-id: wrkspc_one',
    });
    expect(error).toMatch(/needs a workspace ID.*--workspace-id/);
    expect((await run('Go.', '--workspace-id', 'wrkspc_two')).error).toMatch(/wrkspc_two` not found.*--workspace-id/);
    expect(await run('Go.', '--workspace-id', 'wrkspc_one')).toMatchObject({ code: 0, error: '' });
  });

  test('HTTP_PROXY is followed, unless NO_PROXY names the host', async () => {
    const { api, runWith } = await project();
    const proxy = await startProxy(api.url);
    expect(await runWith({ HTTP_PROXY: proxy.url, NO_PROXY: '127.0.0.1' })).toMatchObject({ code: 0 });
    expect(proxy.asked).toEqual([]);
    expect(await runWith({ HTTP_PROXY: proxy.url })).toMatchObject({ code: 0 });
    expect(proxy.asked).toEqual([`POST ${api.url}/v1/messages`]);
  });

  test('HTTPS_PROXY is asked for a tunnel, and its refusal or a mistyped address is named', async () => {
    const { api, runWith } = await project();
    const proxy = await startProxy(api.url);
    const { host } = new URL(api.url);
    expect((await runWith({ HTTPS_PROXY: proxy.url }, `https://${host}`)).error).toMatch(/proxy refused.*407/);
    expect(proxy.asked).toEqual([`CONNECT ${host}`]);
    expect((await runWith({ HTTPS_PROXY: 'not an address' })).error).toContain('HTTPS_PROXY or HTTP_PROXY is not');
  });

  test('a mistyped model does not fail the next run', async () => {
    const { run } = await project();
    expect((await run('Go.', '--log', 'log.jsonl', '--model', 'claude-sonet')).error).toContain('Check the model');
    expect((await run('Go.', '--log', 'log.jsonl')).code).toBe(0);
  });

  test('an error does not go on the line of a reply that it cuts off', async () => {
    const { api, run } = await project();
    api.script({ text: 'Half a', fault: 'refusal' });
    expect(await run('Go.')).toMatchObject({ code: 1, out: 'Half a\n' });
  });

  test('an API error is one line, and the prompt is kept', async () => {
    const { api, cwd, run } = await project();
    api.script({ fault: 'billing' });
    expect(await run('Keep me.', '--log', 'log.jsonl')).toMatchObject({
      code: 1,
      error: expect.stringMatching(/^squashline: .*credit.*\n$/),
    });
    expect(readFileSync(join(cwd, 'log.jsonl'), 'utf8')).toContain('Keep me.');
  });
});
