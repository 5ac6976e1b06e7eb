import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { conclusionText } from '../../src/compaction/conclusion-text';
import { inOneGo } from '../../src/conversation/long-work';
import { prepare } from '../../src/rewrite/prepare';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

const SOURCE = 'export const retryLimit = 3;\nexport const marker = "as first written";\n';
const edit = (from: string, to: string, path = 'src/limits.ts') =>
  call('edit', { path, old_string: from, new_string: to });
const count = (text: string, part: string) => text.split(part).length - 1;
const lastOutcome = (h: Harness) => (h.conversation.turns.at(-2) as any).results[0].outcome;
const whole = (h: Harness) => ({ from: 1, to: h.conversation.turns.length });

/** Much is read, and then one small file is edited. */
async function worked(files = {}, ...more) {
  const h = await Harness.start({
    files: { ...largeFiles(8), 'src/limits.ts': SOURCE, ...files },
    settings: { advisorMode: 'manual' },
  });
  const read = call('read', { path: 'src/limits.ts' });
  await h.say('Raise the limit.', ...readParts(1, 2, 3, 4), read, edit('= 3', '= 4'), ...more, answer());
  const write = (text: string) => writeFileSync(join(h.workspace, 'src/limits.ts'), text);
  return { h, write };
}

test('a file in use comes along as it now is, as tool output, and an edit needs no new read', async () => {
  const { h, write } = await worked();
  write(SOURCE.replace('first written', 'the user left it'));
  await h.squash(whole(h));
  await h.say('Again.', edit('= 3', '= 5'), answer());
  expect(lastOutcome(h)).toBe('ok');
  const blocks = h.requests.at(-1)!.body.messages.flatMap(({ content }) => content);
  const holders = blocks.filter((block) => JSON.stringify(block).includes('as the user left it'));
  expect(holders.map(({ type }) => type)).toEqual(['tool_result']);
  expect(h.lastSent).not.toContain('first written');
  expect(h.api.rejected).toEqual([]);
});

test('what was previewed is applied, and a file that changed since must be read again', async () => {
  const { h, write } = await worked();
  await h.post({ type: 'preview', range: whole(h) });
  const preview = h.state.preview!;
  expect(preview.carried).toMatchObject([{ path: 'src/limits.ts' }]);
  expect(await h.host.current.previewer.quote(whole(h))).toMatchObject({ conclusionTokens: preview.conclusionTokens });
  write(`${SOURCE}// later\n`);
  h.host.current.previewer.apply();
  expect(h.conversation.conclusions[0]!.squash.body.ledger).toBe(preview.ledger);
  await h.say('Again.', edit('= 3', '= 5'), answer());
  expect(lastOutcome(h)).toBe('failed');
});

test('an open preview follows a file that changes or is deleted, and keeps its summary', async () => {
  const { h, write } = await worked();
  const path = join(h.workspace, 'src/limits.ts');
  await h.post({ type: 'preview', range: whole(h) });
  await h.post({ type: 'editSummary', summary: 'My own words.' });
  write('// formatted\n');
  await h.host.current.previewer.fileChanged(path);
  expect(h.state.preview!.ledger).toContain('// formatted');
  rmSync(path);
  await h.host.current.previewer.fileChanged(path);
  await h.post({ type: 'apply', when: 'now' });
  const { carried = [], body } = h.conversation.conclusions[0]!.squash;
  expect([carried, body.summary]).toEqual([[], 'My own words.']);
});

test('a conclusion is stale by the copy that it carries, and not by what its turns saw', async () => {
  const { h, write } = await worked();
  write(`${SOURCE}// the user's line\n`);
  await h.squash(whole(h));
  const staleAfterChange = async () => {
    await h.host.current.staleness.fileChanged(join(h.workspace, 'src/limits.ts'));
    return h.state.conclusions[0]!.stale;
  };
  expect(h.state.conclusions).toHaveLength(1);
  expect(await staleAfterChange()).toBeUndefined();
  write('// later\n');
  await vi.waitFor(async () => expect(await staleAfterChange()).toEqual(['src/limits.ts']));
});

test('a squash that waits until it is free lands with the text that was previewed', async () => {
  const { h, write } = await worked();
  await h.post({ type: 'preview', range: whole(h) });
  const { ledger } = h.state.preview!;
  h.host.current.previewer.applyWhenFree();
  write('// later\n');
  await h.wait(2 * 3_600_000);
  expect(h.conversation.conclusions[0]!.squash.body.ledger).toBe(ledger);
});

test('after an undo, the agent has not seen what only the conclusion showed', async () => {
  const { h, write } = await worked();
  write(`${SOURCE}// the user's line\n`);
  await h.squash(whole(h));
  h.host.current.append({ type: 'undo', at: h.clock.now() });
  await h.say('Again.', call('write', { path: 'src/limits.ts', content: 'gone' }), answer());
  expect(lastOutcome(h)).toBe('failed');
});

test('a file that needs approval, is gone or is too large is only named, and secrets are hidden', async () => {
  const token = `ghp_${'a1B2c3D4e5F6'.repeat(3)}`;
  const files = { '.env': 'PASSWORD=hunter2\n', 'gone.ts': 'let gone;\n', 'grown.ts': 'let grown;\n' };
  const { h, write } = await worked(files, ...Object.keys(files).map((path) => call('read', { path })));
  write(`const token = '${token}';\n`);
  rmSync(join(h.workspace, 'gone.ts'));
  writeFileSync(join(h.workspace, 'grown.ts'), 'let grown = compute(1, 2);\n'.repeat(1_500));
  await h.squash(whole(h));
  const { carried, body } = h.conversation.conclusions[0]!.squash;
  expect(carried!.map(({ path }) => path)).toEqual(['src/limits.ts']);
  expect(body.ledger).toContain("const token = '[redacted secret]'");
  expect(body.ledger).not.toContain('hunter2');
});

test('nothing is read in a workspace that is not trusted', async () => {
  const { h } = await worked();
  h.settings.trusted = false;
  expect(await h.host.current.filesToCarry(whole(h))).toEqual([]);
});

test('a file stands once after the next squash and after a merge, and a trim quotes none', async () => {
  const { h } = await worked();
  const text = () => h.conversation.conclusions.map(({ squash }) => conclusionText(h.conversation, squash)).join('\n');
  await h.squash(whole(h));
  const from = h.conversation.turns.length + 1;
  await h.say('What else is there?', ...readParts(5, 6, 7), answer());
  await h.squash({ ...whole(h), from });
  expect(count(text(), 'first written')).toBe(1);

  await h.say('Again.', edit('= 4', '= 6'), ...readParts(8), answer());
  const trim: any = inOneGo(prepare(h.host.current, [{ type: 'squash', ...whole(h), author: 'digest', trim: true }]));
  expect(JSON.stringify(trim.event)).not.toContain('first written');
  await h.squash(whole(h));
  expect([count(text(), 'first written'), count(text(), 'retryLimit = 6')]).toEqual([1, 1]);
});

test("the agent's own squash carries them too", async () => {
  const { h } = await worked();
  h.settings.advisorMode = 'automatic';
  await h.say('Tidy up.', call('compact_scope', { summary: 'It is 4 now.', discard_from: 1 }), answer());
  expect(h.conversation.conclusions[0]!.squash.body.ledger).toContain('retryLimit = 4');
});
