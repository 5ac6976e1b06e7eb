import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { startEvent } from '../../src/agent/start';
import { conclusionText } from '../../src/compaction/conclusion-text';
import { snapRange } from '../../src/conversation/range';
import { createLog } from '../../src/storage/log-file';
import { Episodes } from '../../src/strategy/episodes/episodes';
import { continueAsLog } from '../../src/transcripts/convert';
import { Transcript } from '../../src/transcripts/transcript';
import { writeSquashed } from '../../src/transcripts/copy/writer';
import { callsInContext, scratchFolder, squash, TranscriptBuilder } from '../support/transcript-builder';
import { transcripts } from './arbitraries';
import { isWindows } from '../support/platform';

const chat = () =>
  new TranscriptBuilder()
    .user('Why does login fail?')
    .read('before.ts', 'kept', { thinking: 'early' })
    .read('inside.ts', 'only in the range '.repeat(500), { thinking: 'squashed' })
    .user('Look further')
    .answer('A race.')
    .user('Fix it')
    .read('after.ts', 'later', { thinking: 'late' })
    .answer('Fixed.');

const entriesOf = (path: string) =>
  readFileSync(path, 'utf8')
    .trimEnd()
    .split('\n')
    .map((line) => JSON.parse(line));

async function squashed(builder = chat(), range = { from: 3, to: 5 }) {
  const transcript = await Transcript.open(builder.write());
  squash(transcript, range);
  return transcript;
}

describe('writing a squashed transcript', () => {
  it('keeps a squashed episode apart from the work that follows it', async () => {
    const transcript = await squashed(chat(), { from: 1, to: 5 });
    const { conversation } = await Transcript.open((await writeSquashed(transcript)).path);
    expect(conversation.reader(Episodes).all).toMatchObject([
      { from: 1, to: 3, title: transcript.conversation.conclusions[0]!.squash.title },
      { from: 4, concluded: false },
    ]);
  });

  it('copies the prefix, then writes the conclusion, then the later turns without thinking', async () => {
    const builder = chat()
      .unlinked({ type: 'permission-mode', permissionMode: 'plan' })
      .unlinked({ type: 'last-prompt' });
    const transcript = await squashed(builder);
    const { path, sessionId, cwd, turnsFile } = await writeSquashed(transcript);
    const entries = entriesOf(path);
    const linked = entries.filter(({ uuid }) => uuid);

    expect([path, cwd]).toEqual([join(dirname(transcript.path), `${sessionId}.jsonl`), '/project']);
    expect(linked.slice(0, 4)).toEqual(
      JSON.parse(JSON.stringify(builder.entries.slice(0, 4).map((entry) => ({ ...entry, sessionId })))),
    );
    expect(linked.slice(4).map(({ message }) => message.content)).toMatchObject([
      [{ text: 'Look further\n[end of turn 4]' }],
      [{ name: 'compact_scope', input: { summary: 'The summary.', discard_from: 3, discard_to: 5 } }],
      [{ content: [{ text: expect.stringContaining(turnsFile) }] }],
      'Fix it',
      [{ name: 'Read' }],
      [{ content: 'later' }],
      [{ text: 'Fixed.' }],
    ]);
    expect(linked.map(({ parentUuid }) => parentUuid)).toEqual([null, ...linked.slice(0, -1).map(({ uuid }) => uuid)]);
    expect(entries.slice(linked.length)).toEqual([
      { type: 'permission-mode', permissionMode: 'plan', sessionId },
      { type: 'custom-title', customTitle: 'Why does login fail? (squashed)', sessionId },
    ]);
    expect(readFileSync(turnsFile, 'utf8')).toMatch(/^## Turn 3.*only in the range.*## Turn 5/s);
    if (!isWindows) for (const file of [path, turnsFile]) expect(statSync(file).mode & 0o777).toBe(0o600);
    expect(readFileSync(transcript.path, 'utf8')).toBe(builder.text);
  });

  it('gives the client the new size of the context, which is not taken for a bill', async () => {
    const transcript = await squashed();
    const { path } = await writeSquashed(transcript);
    const { usage } = entriesOf(path).findLast(({ type }) => type === 'assistant').message;
    const { contextTokens, context } = transcript.conversation;
    expect(usage).toMatchObject({ input_tokens: contextTokens - context.at(-1)!.tokens, cache_read_input_tokens: 0 });
    expect((await Transcript.open(path)).conversation.events.filter(({ type }) => type === 'request')).toHaveLength(1);
  });

  it.each([1, 2, 3, 4])('opens again with the conclusion of turns %i to 5 as a conclusion', async (from) => {
    const transcript = await squashed(chat(), { from, to: 5 });
    const { path, squashes } = await writeSquashed(transcript);
    const { conversation } = await Transcript.open(path);
    expect(conversation.conclusions).toMatchObject([{ from, squash: { author: 'user' } }]);
    expect(conclusionText(conversation, conversation.conclusions[0]!.squash)).toBe(
      conclusionText(transcript.conversation, squashes[0]!),
    );
    expect(conversation.contextTokens / transcript.conversation.contextTokens).toBeCloseTo(1, 1);
  });

  it.each([3, 6])(
    'opens again at the size that the squash gave, though the client cleared results (%i)',
    async (from) => {
      const builder = new TranscriptBuilder().user('Go');
      for (let n = 2; n <= 9; n++) builder.read(`${n}.ts`, 'many words of output '.repeat(2_000));
      builder.promptTokens = 60_000;
      const transcript = await squashed(builder.answer('Done.'), { from, to: from + 2 });
      const { conversation } = await Transcript.open((await writeSquashed(transcript)).path);
      expect(conversation.contextTokens / transcript.conversation.contextTokens).toBeCloseTo(1, 2);
    },
  );

  it('keeps the order of two replies that were in flight at once', async () => {
    const use = (id: string) => [{ type: 'tool_use', id, name: 'Bash', input: { command: 'ls' } }];
    const result = (id: string) => [{ type: 'tool_result', tool_use_id: id, content: 'a' }];
    const builder = new TranscriptBuilder().user('Go').reply(use('one')).reply(use('two'));
    builder.user(result('two')).user(result('one')).read('a.ts').read('b.ts').answer('Done.');
    const { path } = await writeSquashed(await squashed(builder, { from: 5, to: 5 }));
    expect(callsInContext((await Transcript.open(path)).conversation).slice(0, 2)).toEqual(['one', 'two']);
  });

  it('keeps each prompt and file of a written conclusion through another squash, here or after Continue Here', async () => {
    const builder = new TranscriptBuilder().user('Go').read('first.ts');
    const prompts = ['one ', 'two ', 'six '].map((word) => word.repeat(1_000).trim());
    for (const prompt of prompts) builder.user(prompt).read('inside.ts');
    const { path } = await writeSquashed(await squashed(builder.answer('Done.'), { from: 2, to: 8 }));
    const transcript = await Transcript.open(path);
    const start = startEvent({ at: 0, cwd: '/project', model: builder.model, rules: '' });
    const log = createLog(join(scratchFolder(), 'log.jsonl'), await continueAsLog(transcript.conversation, start));
    for (const journal of [transcript, log]) {
      const { body } = squash(journal, { from: 1, to: 4 });
      expect(body.prompts.map(({ text }) => text)).toEqual(
        prompts.map((text, n) => `${text}\n[end of earlier turn ${3 + n * 2}]`),
      );
      expect(body.ledger).toContain('inside.ts');
    }
  });

  it('brings along what the original gained after the squash', async () => {
    const builder = chat();
    const transcript = await squashed(builder, { from: 6, to: 8 });
    builder.user('<task-notification>Build done</task-notification>').answer('Good.').write(transcript.path);
    const { path } = await writeSquashed(transcript);
    expect(
      entriesOf(path)
        .slice(-3, -1)
        .map(({ message }) => message.content),
    ).toEqual(['<task-notification>Build done</task-notification>', [{ type: 'text', text: 'Good.' }]]);
  });

  it.each([1, 3])(
    'leaves out what followed a compaction with the turn that took it, in a squash from %i',
    async (from) => {
      const builder = new TranscriptBuilder().user('Go').answer('Gone.').compact('So far.');
      builder.user('A file, attached again. '.repeat(500), { isMeta: true }).user('On').answer('Done.');
      const { path } = await writeSquashed(await squashed(builder, { from, to: 4 }));
      expect(readFileSync(path, 'utf8')).not.toContain('attached again');
    },
  );

  it('names the folder that the client was started in, though the agent has moved below it', async () => {
    const builder = new TranscriptBuilder('id', { cwd: '/my.app/src/lib' }).user('Go').answer('Done.');
    const transcript = await Transcript.open(builder.write(join(scratchFolder(), '-my-app', 'id.jsonl')));
    expect((await writeSquashed(transcript)).cwd).toBe('/my.app');
  });

  it('writes to any path, and over none', async () => {
    const transcript = await squashed();
    const out = join(scratchFolder(), 'new folder', 'short');
    expect(await writeSquashed(transcript, out)).toMatchObject({ path: out, turnsFile: `${out}.turns.md` });
    const bytes = readFileSync(out);
    for (const taken of [out, transcript.path])
      await expect(writeSquashed(transcript, taken)).rejects.toThrow('already exists');
    expect(readFileSync(out)).toEqual(bytes);
    expect(readdirSync(dirname(out))).toEqual(['short', 'short.turns.md']);
    await expect(writeSquashed(transcript, join(out, 'below.jsonl'))).rejects.toThrow('not a folder');
  });

  it('leaves the turns of an earlier file of the same name', async () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, 'new.turns.md'), 'Earlier');
    const { turnsFile } = await writeSquashed(await squashed(), join(folder, 'new.jsonl'));
    expect(readFileSync(turnsFile, 'utf8')).toContain('## Turn 3');
    expect(readFileSync(join(folder, 'new.turns.md'), 'utf8')).toBe('Earlier');
  });

  it('keeps the calls in context and whole links, through any squashes and a second round', async () => {
    const folder = scratchFolder();
    const range = fc.tuple(fc.nat(20), fc.nat(6)).map(([from, length]) => ({ from, to: from + length }));
    const rounds = fc.array(fc.array(range, { maxLength: 3 }), { minLength: 2, maxLength: 2 });
    const property = fc.asyncProperty(transcripts, rounds, async (builder, squashes) => {
      let transcript = await Transcript.open(builder.write(join(folder, 'original.jsonl')));
      for (const round of squashes) {
        const { conversation } = transcript;
        for (const wanted of round) {
          const snapped = snapRange(conversation, wanted);
          if (snapped && conversation.turnsIn(snapped).length > 0)
            squash(transcript, snapped, `Summary ${wanted.from}`);
        }
        const { path } = await writeSquashed(transcript);
        transcript = await Transcript.open(path);
        const summaries = ({ conclusions }: typeof conversation) =>
          conclusions.map(({ squash }) => squash.body.summary);
        expect(callsInContext(transcript.conversation)).toEqual(callsInContext(conversation));
        expect(summaries(transcript.conversation)).toEqual(summaries(conversation));
        expect(transcript.conversation.turns.filter(({ abandoned }) => abandoned)).toEqual([]);
        const entries = entriesOf(path);
        const uuids = new Set(entries.map(({ uuid }) => uuid));
        expect(entries.filter(({ parentUuid }) => parentUuid && !uuids.has(parentUuid))).toEqual([]);
        const ids = entries
          .flatMap(({ type, message }) => (type === 'assistant' ? message.content : []))
          .flatMap(({ id }) => id ?? []);
        expect(new Set(ids).size).toBe(ids.length);
      }
    });
    await fc.assert(property, { seed: 11, numRuns: 100 });
  });
});
