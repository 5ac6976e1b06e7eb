import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { listFiles } from '../../src/agent/tools/files/mentions';
import { diskFiles } from '../../src/agent/tools/files/text-files';
import { applyRevert, planRevert } from '../../src/agent/tools/revert/revert';
import { textOf } from '../../src/conversation/blocks';
import type { ReplyTurn } from '../../src/conversation/turn';
import { writeFiles } from '../support/editor/sandbox';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

async function twoFolders() {
  const h = await Harness.start({ files: { 'src/a.ts': 'const needle = 1;\n', ...largeFiles(1) } });
  const api = join(h.root, 'api');
  writeFiles(h.root, { 'api/src/b.ts': 'const needle = 2;\n', 'api/.env': 'needle=3\n', 'api-old/c.ts': 'needle\n' });
  h.otherFolders = [api];
  h.settings.approvalMode = 'acceptEdits';
  const reasons: (string | undefined)[] = [];
  h.decide = () => {
    reasons.push(h.host.current.question!.approval.reason);
    return { allow: true };
  };
  const run = async (name: string, input: Record<string, unknown>) => {
    await h.say('Go on.', call(name, input), answer());
    const [result] = (h.conversation.turns.at(-2) as ReplyTurn).results;
    return { ...result!, text: textOf(result!.body.content) };
  };
  return { h, api, b: `${api}/src/b.ts`, reasons, run };
}

test('reads, searches and edits reach every folder without asking', async () => {
  const { h, api, b, reasons, run } = await twoFolders();
  expect((await run('grep', { pattern: 'needle' })).text).toBe(
    `src/a.ts:1:const needle = 1;\n${b}:1:const needle = 2;`,
  );
  expect((await run('grep', { pattern: 'needle', path: '.' })).text).toBe('src/a.ts:1:const needle = 1;');
  expect((await run('glob', { pattern: 'src/?.ts' })).text).toBe(`src/a.ts\n${b}`);
  await run('read', { path: '../api/src/b.ts' });
  expect((await run('edit', { path: b, old_string: '2', new_string: '4' })).outcome).toBe('ok');
  expect((await run('bash', { command: `cd ${api} && cat src/b.ts` })).text).toBe('const needle = 4;');
  expect(reasons).toEqual([]);
  expect(JSON.stringify(h.requests[0]!.body.system)).toContain(api);
});

test('secrets, files that run code, neighbours and links that leave still ask', async () => {
  const { h, api, reasons, run } = await twoFolders();
  symlinkSync(join(h.root, 'api-old'), join(api, 'old'));
  h.otherFolders.push(join(h.workspace, '.git'));
  await run('read', { path: `${api}/.env` });
  await run('write', { path: `${api}/.vscode/tasks.json`, content: '{}' });
  await run('write', { path: '.git/hooks/pre-commit', content: 'true' });
  await run('read', { path: `${api}-old/c.ts` });
  await run('read', { path: `${api}/old/c.ts` });
  await run('bash', { command: `grep -r needle ${api}` });
  const kinds = reasons.map((reason) => /secrets|run code|outside/.exec(reason!)?.[0]);
  expect(kinds).toEqual(['secrets', 'run code', 'run code', 'outside', 'outside', 'secrets']);
});

test('folders that overlap, repeat or are gone give each file once', async () => {
  const { h, api, b, run } = await twoFolders();
  h.otherFolders = [join(h.workspace, 'src'), api, api, join(h.root, 'gone'), h.root];
  expect((await run('glob', { pattern: '[abc].ts' })).text.split('\n')).toEqual(['src/a.ts', b, `${api}-old/c.ts`]);
});

test('files of every folder are completed and attached', async () => {
  const { h } = await twoFolders();
  expect(await listFiles(h.host.services.toolbox())).toContain('../api/src/b.ts');
  await h.say('Explain @../api/src/b.ts', answer());
  expect(h.lastSent).toContain('const needle = 2;');
});

test('what a command changes in another folder is recorded, and a conclusion on it goes stale', async () => {
  const { h, b, run } = await twoFolders();
  expect((await run('bash', { command: `echo more >> ${b}` })).changes).toEqual([{ path: b, added: 1, removed: 0 }]);
  await h.say('Read.', call('read', { path: b }), ...readParts(1), answer());
  await h.squash({ from: 1, to: 6 });
  expect(h.conversation.conclusions[0]!.squash.body.ledger).toContain(`${b} (+1 -0)`);
  await diskFiles.write(b, 'changed');
  await h.host.current.staleness.fileChanged(b);
  await vi.waitFor(() => expect(h.state.conclusions[0]!.stale).toEqual([b]));
});

test('revert covers every folder, also after they have changed places', async () => {
  const { h, api, b, run } = await twoFolders();
  await run('read', { path: b });
  await run('edit', { path: b, old_string: '2', new_string: '4' });
  await run('write', { path: `${api}/new/d.ts`, content: 'd' });
  await run('write', { path: 'e.ts', content: 'e' });
  const first = h.workspace;
  [h.workspace, h.otherFolders] = [api, [first]];
  await h.restart();
  await run('read', { path: 'src/b.ts' });
  await run('edit', { path: 'src/b.ts', old_string: '4', new_string: '5' });

  const plan = await planRevert(h.conversation, 1, diskFiles, api, [first]);
  expect(await applyRevert(plan, diskFiles, { overwrite: false })).toMatchObject({ restored: ['src/b.ts'], left: [] });
  expect(readFileSync(b, 'utf8')).toBe('const needle = 2;\n');
  expect([`${api}/new`, `${first}/e.ts`].filter(existsSync)).toEqual([]);
});

test('a folder that is removed is outside at once, and the agent is told after the cached prefix', async () => {
  const { h, b, reasons, run } = await twoFolders();
  await h.say('Read.', ...readParts(1), answer());
  const before = h.requests.length;
  h.otherFolders = [];
  await run('read', { path: b });
  expect(reasons).toEqual([`${b} is outside the workspace.`]);
  expect(h.lastSent).toContain('This replaces what you were told');
  expect(h.requests[before]!.body.system).toEqual(h.requests[0]!.body.system);
  expect(h.conversation.turns.map(({ n }) => h.host.current.cache.missAt(n)).filter(Boolean)).toEqual([]);
});

test('the rules of every folder are given', async () => {
  const { h, api, b, run } = await twoFolders();
  writeFiles(api, { 'AGENTS.md': 'Version every route.', 'src/AGENTS.md': 'No default exports.' });
  await run('read', { path: b });
  expect(JSON.stringify(h.requests[0]!.body.system)).toContain('Version every route.');
  expect(h.lastSent).toContain('No default exports.');
});
