import { mkdirSync, readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { SURROUNDINGS } from '../../../src/agent/tools/revert/edit-folders';
import { applyRevert, planRevert } from '../../../src/agent/tools/revert/revert';
import { describePlan, describeResult } from '../../../src/agent/tools/revert/revert-wording';
import { diskFiles } from '../../../src/agent/tools/files/text-files';
import { Project } from './project';

async function revert(project: Project, workspace = project.cwd, overwrite = true) {
  const plan = await planRevert(project.conversation, 1, diskFiles, workspace);
  return { plan, ...(await applyRevert(plan, diskFiles, { overwrite })) };
}

test('deletions are listed as deletions, and the folders that the agent made go when they are empty', async () => {
  const project = new Project({ a: 'one' });
  mkdirSync(project.path('empty'));
  await project.edit('a', 'one', '1');
  for (const path of ['empty/new/deep/b', 'empty/new/c', 'kept/d'])
    await project.call('write', { path, content: 'x\n' });
  project.write('kept/d', 'x\nuser\n');
  const result = await revert(project, project.cwd, false);
  expect(describePlan(result.plan).split('\n\n')).toEqual([
    "Deleted only if you overwrite:\nkept/d: Later changes collide with the agent's.",
    'Deleted, since the agent created them:\nempty/new/deep/b\nempty/new/c',
    'Restored, keeping your own later changes:\na',
  ]);
  expect(result).toMatchObject({ restored: ['a'], deleted: ['empty/new/deep/b', 'empty/new/c'] });
  expect(describeResult(1, result)).toMatch(
    /^Reverted to turn 1: restored 1 file and deleted 2 files\..*\nNot taken back:\nkept\/d/,
  );
  expect(readdirSync(project.cwd, { recursive: true, encoding: 'utf8' }).toSorted()).toEqual([
    'a',
    'empty',
    'kept',
    'kept/d',
  ]);
});

test('an edit is reverted in the folder where it was made, and in no other', async () => {
  const [first, second] = [new Project({ a: 'untouched' }), new Project({ a: 'one' })];
  const { snapshots, changes } = await second.edit('a', 'one', '1');
  first.builder.calls([{ name: 'edit', input: { path: 'a' }, snapshots, changes }]);
  const refused = await revert(first);
  expect(describeResult(1, refused)).toBe(
    `No file was reverted.\nNot taken back:\na: It was edited in ${second.cwd}. Open that folder to revert it.`,
  );
  await revert(first, second.cwd);
  expect([first.text('a'), second.text('a')]).toEqual(['untouched', 'one']);
});

describe('an edit that was stored without its folder', () => {
  function edited({ builder }: Project) {
    const snapshots = [{ path: 'a', before: 'before', after: 'after' }];
    builder.calls([{ name: 'edit', input: { path: 'a' }, snapshots, changes: [{ path: 'a' }] }]);
  }

  function moved({ builder }: Project, cwd: string) {
    const text = `<note>\nThis replaces what you were told of the project's folder and rules.\nProject folder: ${cwd}\nPlatform: linux\n</note>`;
    builder.prompt('Go on.').apply(builder.recorder.note(text, builder.now, [{ path: SURROUNDINGS, hash: 'h' }]));
  }

  test('was made where the conversation began', async () => {
    const project = new Project({ a: 'user' });
    edited(project);
    expect((await revert(project)).restored).toEqual(['a']);
  });

  test('or in the folder that a note announced', async () => {
    const [first, second] = [new Project({ a: 'untouched' }), new Project({ a: 'after' })];
    moved(first, second.cwd);
    first.builder.answer('Ready.').prompt('Edit it.');
    edited(first);
    await revert(first);
    await revert(first, second.cwd);
    expect([first.text('a'), second.text('a')]).toEqual(['untouched', 'before']);
  });

  test('or back in the first, when that note had left the context and was not repeated', async () => {
    const [first, second] = [new Project({ a: 'after' }), new Project({ a: 'untouched' })];
    moved(first, second.cwd);
    first.builder.answer('Ready.').apply({ type: 'clear' }).prompt('Edit it.');
    edited(first);
    await revert(first, second.cwd);
    await revert(first);
    expect([first.text('a'), second.text('a')]).toEqual(['before', 'untouched']);
  });

  test.each([
    ['untouched', 'untouched'],
    ['after', 'before'],
  ])('after a Retry, which announces no folder, a file that holds %j ends as %j', async (text, expected) => {
    const project = new Project({ a: text });
    const usage = { input: 1, cacheRead: 0, cacheWrite5m: 0, cacheWrite1h: 0, output: 1 };
    const at = (project.builder.now += 60_000);
    project.builder.apply({ type: 'request', at, purpose: 'agent', model: 'm', key: 0, markers: [], usage });
    edited(project);
    await revert(project);
    expect(project.text('a')).toBe(expected);
  });
});
