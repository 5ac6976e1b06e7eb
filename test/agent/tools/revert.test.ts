import { existsSync, rmSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { merge } from '../../../src/agent/tools/files/line-changes';
import { applyRevert, planRevert } from '../../../src/agent/tools/revert/revert';
import { diskFiles } from '../../../src/agent/tools/files/text-files';
import { KEY, Project } from './project';

const TEXT = 'one\ntwo\nthree\nfour\n';

async function revert(project: Project, toTurn: number, overwrite = false) {
  const plan = await planRevert(project.conversation, toTurn, diskFiles);
  return { ...plan, note: (await applyRevert(plan, diskFiles, { overwrite })).text };
}

test('goes back to any turn, again and again, and removes what the agent created', async () => {
  const project = new Project({ a: TEXT });
  await project.edit('a', 'one', 'first');
  const turn = project.conversation.turns.length;
  await project.edit('a', 'first', 'second');
  await project.edit('a', 'second', 'third');
  await project.call('write', { path: 'new', content: 'x' });
  expect((await revert(project, turn)).note).toMatch(/after turn 3\.\nRestored.*: a\nRemoved: new$/);
  expect([project.text('a'), existsSync(project.path('new'))]).toEqual([TEXT.replace('one', 'first'), false]);
  await project.edit('a', 'first', 'fourth');
  expect((await revert(project, 1)).collisions).toEqual([]);
  expect(project.text('a')).toBe(TEXT);
  expect(await revert(project, 1)).toMatchObject({ files: [], collisions: [] });
});

test("keeps the user's changes, made between and after the agent's", async () => {
  const project = new Project({ a: TEXT });
  await project.edit('a', 'one', 'agent');
  project.write('a', project.text('a').replace('two', 'user'));
  await project.edit('a', 'three', 'agent again');
  project.write('a', `${project.text('a')}user again\n`);
  await revert(project, 1);
  expect(project.text('a')).toBe('one\nuser\nthree\nfour\nuser again\n');
});

test('collisions are listed, and overwritten only on request', async () => {
  const project = new Project({ a: TEXT, deleted: TEXT });
  await project.edit('a', 'one', 'agent');
  await project.edit('deleted', 'one', 'agent');
  await project.call('write', { path: 'new', content: 'x\n' });
  project.write('a', TEXT.replace('one', 'user'));
  project.write('new', 'x\nuser\n');
  rmSync(project.path('deleted'));
  const { collisions, note } = await revert(project, 1);
  expect(collisions.map(({ path }) => path)).toEqual(['a', 'deleted', 'new']);
  expect(note).toContain('Not taken back in a');
  expect([project.text('a'), project.text('new')]).toEqual([TEXT.replace('one', 'user'), 'x\nuser\n']);
  await revert(project, 1, true);
  expect([project.text('a'), project.text('deleted'), existsSync(project.path('new'))]).toEqual([TEXT, TEXT, false]);
});

test('lists what it has no copy of', async () => {
  const project = new Project({ a: `one ${KEY}` });
  await project.call('bash', { command: 'echo x > made' });
  await project.edit('a', 'one', '1');
  project.builder.calls([{ name: 'bash', input: { command: 'make' }, outcome: 'unknown' }]);
  expect((await revert(project, 1, true)).unrestorable).toEqual([
    { path: 'made', reason: 'A command changed it in turn 2.' },
    { path: 'a', reason: 'No copy was kept of the edit in turn 4.' },
    { path: 'other files', reason: 'What the command in turn 5 changed is unknown.' },
  ]);
});

test('a file outside the workspace needs the same word as a collision', async () => {
  const project = new Project();
  await project.edit('../outside.txt', 'outside', 'edited');
  expect(await revert(project, 1)).toMatchObject({
    files: [],
    collisions: [{ reason: 'It is outside the workspace.' }],
  });
});

test('a change made while the plan is on screen survives', async () => {
  const project = new Project({ a: TEXT });
  await project.edit('a', 'one', 'agent');
  const plan = await planRevert(project.conversation, 1, diskFiles);
  project.write('a', 'user');
  expect((await applyRevert(plan, diskFiles, { overwrite: true })).text).toContain('changed while the revert waited');
  expect(project.text('a')).toBe('user');
});

test('a turn that does not exist is refused', async () => {
  await expect(revert(new Project(), 9)).rejects.toThrow('no turn 9');
});

test('a merge never joins two lines, and never orders two insertions', () => {
  expect(merge('a\n', 'a\nb\n', 'a')).toBeUndefined();
  expect(merge('a\n', 'a\nb\n', 'a\nc\n')).toBeUndefined();
});

test('changes to different lines all survive a merge', () => {
  const lines = fc.array(fc.record({ side: fc.constantFrom(0, 1, 2), count: fc.nat(2) }));
  fc.assert(
    fc.property(lines, (changes) => {
      const text = (...sides: number[]) =>
        changes
          .map(({ side, count }, n) => (sides.includes(side) ? `new ${n}\n`.repeat(count) : `old ${n}\n`))
          .join('');
      expect(merge(text(), text(1), text(2))).toBe(text(1, 2));
    }),
    { seed: 1 },
  );
});
