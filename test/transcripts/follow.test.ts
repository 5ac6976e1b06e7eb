import { appendFileSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import fc from 'fast-check';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { inOneGo } from '../../src/conversation/long-work';
import { snapRange } from '../../src/conversation/range';
import { Engine } from '../../src/engine';
import { Catalog } from '../../src/models/catalog';
import { commit } from '../../src/rewrite/commit';
import { prepare } from '../../src/rewrite/prepare';
import { Transcript } from '../../src/transcripts/transcript';
import { squashesIn } from '../support/rewrites';
import { scratchFolder, squash, TranscriptBuilder } from '../support/transcript-builder';
import { transcripts } from './arbitraries';
import { isWindows } from '../support/platform';

const chat = () => new TranscriptBuilder().user('Why?').read('a.ts').read('b.ts').answer('Because.');
const ranges = ({ conversation }: Transcript) => conversation.conclusions.map(({ from, to }) => [from, to]);

describe('following a file', () => {
  it('gives what a fresh opening gives, wherever the writes end and whatever was squashed between them', async () => {
    const folder = scratchFolder();
    const write = fc.record({ bytes: fc.integer({ min: 1, max: 2_500 }), from: fc.nat(20), act: fc.nat(5) });
    let run = 0;
    const property = fc.asyncProperty(
      transcripts,
      fc.array(write, { minLength: 4, maxLength: 12 }),
      async (builder, writes) => {
        const whole = Buffer.from(builder.text);
        const path = join(folder, `${++run}.jsonl`);
        const options = { overlayFolder: join(folder, `overlay-${run}`) };
        let offset = whole.indexOf('\n');
        writeFileSync(path, whole.subarray(0, offset));
        const followed = await Transcript.open(path, options);
        for (const { bytes, from, act } of [...writes, { bytes: whole.length, from: 0, act: 5 }]) {
          const range = snapRange(followed.conversation, { from, to: from + 3 });
          if (act < 2 && range) squash(followed, range);
          if (act === 2) followed.append({ type: 'undo', at: 0 });
          const { conversation } = followed;
          const count = conversation.events.length;
          appendFileSync(path, whole.subarray(offset, (offset += bytes)));
          const change = await followed.readMore();

          const fresh = await Transcript.open(path, options);
          expect(followed.conversation.events).toEqual(fresh.conversation.events);
          expect(followed.conversation.contextTokens).toBe(fresh.conversation.contextTokens);
          expect(followed.skipped).toEqual([]);
          expect(followed.conversation === conversation).toBe(change !== 'replaced');
          if (change !== 'replaced') expect(conversation.events.length > count).toBe(change === 'grew');
        }
      },
    );
    await fc.assert(property, { seed: 7, numRuns: 80 });
  });

  it('only ever grows when it waits for replies, though they come a line at a time', async () => {
    const folder = scratchFolder();
    const property = fc.asyncProperty(transcripts, async ({ text }) => {
      const path = new TranscriptBuilder('first')
        .user('Hello')
        .reply([{ type: 'text', text: 'Hi.' }])
        .write(join(folder, 'live.jsonl'));
      const followed = await Transcript.open(path);
      for (const line of text.split(/(?<=\n)/)) {
        appendFileSync(path, line);
        expect(await followed.readMore({ waitForReply: true })).not.toBe('replaced');
      }
      const { isWaiting } = followed;
      expect(await followed.readMore()).toBe(isWaiting ? 'grew' : 'same');
      expect(followed.conversation.events).toEqual((await Transcript.open(path)).conversation.events);
    });
    await fc.assert(property, { seed: 9, numRuns: 30 });
  });

  it('reads nothing that it has read before', async () => {
    const builder = chat();
    const transcript = await Transcript.open(builder.write());
    expect(await transcript.readMore()).toBe('same');
    writeFileSync(transcript.path, builder.user('More').text.replace('Why?', 'How?'));
    expect(await Promise.all([transcript.readMore(), transcript.readMore()])).toEqual(['grew', 'same']);
    expect(transcript.conversation.turn(1)!.event.title).toBe('Why?');
    expect(transcript.conversation.turns).toHaveLength(5);
  });

  it('waits for a reply that has only thought so far', async () => {
    const builder = chat().user('More').answer('Yes.', { thinking: '' });
    const last = builder.entries.pop()!;
    const transcript = await Transcript.open(builder.write());
    appendFileSync(transcript.path, `${JSON.stringify(last)}\n`);
    expect(await transcript.readMore()).toBe('grew');
  });

  it.each([1, 30])('starts again when the file is rewritten with %i prompts', async (count) => {
    const transcript = await Transcript.open(chat().write());
    const other = new TranscriptBuilder('other');
    for (let n = 0; n < count; n++) other.user('Else');
    other.write(transcript.path);
    expect(await transcript.readMore()).toBe('replaced');
    expect(transcript.conversation.turns).toHaveLength(count);
  });
});

describe('our own events', () => {
  it('last across openings, in a private file, and leave the transcript alone', async () => {
    const builder = chat();
    const options = { overlayFolder: join(scratchFolder(), 'overlays') };
    const first = await Transcript.open(builder.write(), options);
    squash(first, { from: 2, to: 3 });
    first.append(
      { type: 'pin', at: 1, id: 2, turn: 4 },
      { type: 'dismiss', at: 1, from: 1, to: 2 },
      { type: 'undo', at: 1 },
    );
    const second = await Transcript.open(first.path, options);
    expect(second.conversation.events).toEqual(first.conversation.events);
    second.append({ type: 'redo', at: 2 });
    expect(ranges(second)).toEqual([[2, 3]]);
    expect(readFileSync(first.path, 'utf8')).toBe(builder.text);
    if (!isWindows)
      expect(statSync(join(options.overlayFolder, readdirSync(options.overlayFolder)[0]!)).mode & 0o777).toBe(0o600);
    expect(ranges(await Transcript.open(first.path))).toEqual([]);
  });

  it('follow their turns when the file moves and loses an earlier one', async () => {
    const builder = chat().user('More').read('c.ts').answer('Done.');
    const options = { overlayFolder: scratchFolder() };
    squash(await Transcript.open(builder.write(), options), { from: 6, to: 7 });
    builder.entries.splice(1, 2);
    expect(ranges(await Transcript.open(builder.write(), options))).toEqual([[5, 6]]);
  });

  it('reach a second window, which cannot write over them', async () => {
    const options = { overlayFolder: scratchFolder() };
    const first = await Transcript.open(chat().write(), options);
    first.append({ type: 'pin', at: 1, id: 1, turn: 1 });
    const second = await Transcript.open(first.path, options);
    squash(first, { from: 2, to: 3 });
    expect(() => squash(second, { from: 3, to: 4 })).toThrow('another window');
    expect(await second.readMore()).toBe('replaced');
    expect(ranges(second)).toEqual([[2, 3]]);
  });

  it('show in a window that follows the transcript, though the client writes nothing', async () => {
    const options = { overlayFolder: scratchFolder() };
    const first = await Transcript.open(chat().write(), options);
    const second = await Transcript.open(first.path, options);
    onTestFinished(second.follow({ grew: vi.fn(), replaced: vi.fn(), failed: vi.fn() }));
    // The watcher takes its first look.
    await setTimeout(100);
    squash(first, { from: 2, to: 3 });
    await expect.poll(() => ranges(second), { timeout: 10_000 }).toEqual([[2, 3]]);
  });

  it('change no size and get no bill, since the client goes on sending the turns', async () => {
    const builder = new TranscriptBuilder().user('Why?').read('a.ts', 'a b '.repeat(9_000)).read('b.ts').answer('So.');
    const transcript = await Transcript.open(builder.write());
    const engine = new Engine(transcript, { catalog: new Catalog(), now: () => 0 });
    commit(engine, inOneGo(prepare(engine, [{ type: 'squash', from: 2, to: 3, author: 'digest' }])));
    builder.user('More').read('c.ts').answer('Done.').write(transcript.path);
    await transcript.readMore();

    const { conversation } = transcript;
    const untouched = (await Transcript.open(transcript.path)).conversation;
    expect(conversation.baseTokens).toBe(untouched.baseTokens);
    expect(conversation.contextTokens).toBeLessThan(untouched.contextTokens - 10_000);
    expect(engine.cache.receiptFor(conversation.conclusions[0].id)).toBeUndefined();
    expect(engine.cache.missAt(6)).toBeUndefined();
    transcript.append({ type: 'undo', at: 1 });
    expect(conversation.turns.map(({ tokens }) => tokens)).toEqual(untouched.turns.map(({ tokens }) => tokens));
    expect(conversation.contextTokens).toBe(untouched.contextTokens);
  });

  it('never share an id with a later compaction', async () => {
    const builder = chat().compact('First').user('On').read('c.ts');
    const transcript = await Transcript.open(builder.write());
    squash(transcript, { from: 5, to: 6 });
    builder.compact('Second').write(transcript.path);
    await transcript.readMore();
    const ids = squashesIn(transcript.conversation).map(({ id }) => id);
    expect(new Set(ids).size).toBe(3);
  });

  it('cannot add turns', async () => {
    const transcript = await Transcript.open(chat().write());
    expect(() => transcript.append({ type: 'dropThinking', at: 1 })).toThrow('Continue Here');
  });
});
