import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { promptLine } from '../../src/compaction/trim/dialogue';
import type { Conversation } from '../../src/conversation/conversation';
import type { Squash } from '../../src/conversation/cuts';
import { snapRange } from '../../src/conversation/range';
import type { PromptTurn } from '../../src/conversation/turn';
import { writeSquashed } from '../../src/transcripts/copy/writer';
import { FedLog } from '../../src/transcripts/folding/fed-log';
import { Transcript } from '../../src/transcripts/transcript';
import { draftOfRange } from '../support/rewrites';
import { callsInContext, scratchFolder, squash } from '../support/transcript-builder';
import { builtText, conclusionLines, HookBuilder, PLUGIN, rebuilt } from './hook-builder';

const typed = { promptSource: 'sdk' };

/** Prompts at turns 1, 5 and 9, each with two reads and an answer. */
function work() {
  const builder = new HookBuilder();
  for (const n of [1, 2, 3])
    builder.user(`Task ${n}`, typed).read(`a${n}.ts`, 'text '.repeat(900)).read(`b${n}.ts`).answer(`Done ${n}`);
  return builder;
}

function read({ text }: HookBuilder) {
  const log = new FedLog('');
  log.feed(text);
  log.catchUp();
  return log;
}

const shape = ({ context }: Conversation) =>
  context.map((each) => (each.kind === 'turn' ? each.first : `${each.first}-${each.conclusion.to}`)).join(' ');

const callsIn = (lines: HookBuilder['context']) =>
  lines.flatMap(({ message }) => [message.content].flat().filter(({ name }) => name === 'Read')).map(({ id }) => id);

/** What the plugin does. */
function squashLive(builder: HookBuilder, ranges: [number, number][], isAnnounced = true) {
  const log = read(builder);
  const { conversation } = log;
  const cuts = ranges.map(([from, to], index) =>
    draftOfRange(conversation, { from, to }, 1_000_000).squash(
      { summary: `About ${from} to ${to}.`, author: 'agent', kept: ['Keep me'] },
      conversation.nextId + index,
    ),
  );
  const done = new Set<Squash>();
  const lines = builder.context.flatMap((line) => {
    const turn = (line.standsFor as number | undefined) ?? log.turnOfLine(line.uuid)!;
    const cut = cuts.find(({ from, to }) => from <= turn && turn <= to);
    if (!cut || (cut.keepsPrompt && turn === cut.from)) return [line];
    if (done.has(cut)) return [];
    done.add(cut);
    return conclusionLines(cut).map((each) => ({ ...each, standsFor: cut.to }));
  });
  if (isAnnounced) builder.announce({ type: 'rewrite', at: 0, cuts });
  builder.hook(lines);
  return cuts;
}

describe("our plugin's compaction", () => {
  it('leaves each turn its number, and makes one row of each conclusion, with its data', () => {
    const builder = work();
    const before = read(builder).conversation;
    const cuts = squashLive(builder, [
      [2, 3],
      [4, 7],
    ]);
    const { conversation } = read(builder);
    expect(shape(conversation)).toBe('1 2-3 4-7 8 9 10 11 12');
    expect(conversation.turns.map(({ event }) => event)).toEqual(before.turns.map(({ event }) => event));
    expect(conversation.conclusions.map((each) => ({ ...each.squash, id: 0 }))).toEqual(
      cuts.map((cut) => ({ ...cut, id: 0 })),
    );
    expect(conversation.events.filter(({ type }) => type === 'request')).toHaveLength(9);
  });

  it('is read from its lines alone when the record is missing', () => {
    const builder = work();
    const [, second] = squashLive(
      builder,
      [
        [2, 3],
        [4, 7],
      ],
      false,
    );
    const { conversation } = read(builder);
    expect(shape(conversation)).toBe('1 2-3 4-7 8 9 10 11 12');
    expect(conversation.conclusions[1]!.squash.body).toMatchObject({ ledger: second!.body.ledger });
  });

  it('means nothing when it was announced and did not happen', () => {
    const builder = work();
    const cut = draftOfRange(read(builder).conversation, { from: 2, to: 3 }, 1e6).squash({ author: 'digest' });
    builder.announce({ type: 'rewrite', at: 0, cuts: [cut] }).user('Next');
    expect(read(builder.hook(builder.context)).conversation.conclusions).toEqual([]);
  });

  it("takes neither its command nor its prompt to carry on for the user's, and is sized by the next request", () => {
    const builder = work();
    squashLive(builder, [[2, 7]]);
    builder
      .user('<command-name>/compact</command-name>\n<command-args>squashline:apply</command-args>')
      .user('Carry on.', { ...PLUGIN, promptSource: 'system' });
    const size = builder.promptTokens;
    const { conversation } = read(builder.answer('On it.'));
    expect(conversation.turns.filter(({ kind }) => kind === 'prompt')).toHaveLength(3);
    expect(conversation.contextTokens - conversation.turn(13)!.tokens).toBe(size);
  });

  it('gives the turns back when the range is built again', () => {
    const builder = work();
    const original = builder.context;
    squashLive(builder, [[2, 7]]);
    const kept = builder.context;
    builder.announce({ type: 'undo', at: 0 });
    builder.hook([kept[0]!, ...original.slice(1, 11).map(rebuilt), ...kept.slice(-7)]);
    const { conversation } = read(builder);
    expect(shape(conversation)).toBe('1 2 3 4 5 6 7 8 9 10 11 12');
    expect(conversation.history.undo).toBeUndefined();
    expect(conversation.dismissed).toMatchObject([{ from: 2, to: 7 }]);
  });

  it('does not count the thinking that an undo cannot bring back', () => {
    const builder = new HookBuilder();
    for (const n of [1, 2, 3])
      builder.user(`Task ${n}`, typed).read(`a${n}.ts`, 'text '.repeat(900), { thinking: 'Hm.' }).answer(`Done ${n}`);
    const thinks = () => read(builder).conversation.context.flatMap((each) => (each.thinking ? each.first : []));
    expect(thinks()).toEqual([2, 5, 8]);
    const original = builder.context.filter(({ message }) => message.content[0].type !== 'thinking');
    squashLive(builder, [[5, 6]]);
    const kept = builder.context;
    builder.announce({ type: 'undo', at: 0 });
    const tail = kept.slice(kept.findIndex(({ message }) => message.content === 'Task 3'));
    builder.hook([...kept.slice(0, 6), ...original.slice(5, 8).map(rebuilt), ...tail]);
    expect(shape(read(builder).conversation)).toBe('1 2 3 4 5 6 7 8 9');
    expect(thinks()).toEqual([2]);
  });

  it('stays when the user rewinds to a later prompt that it kept, and goes with a rewind to an earlier one', () => {
    for (const [prompt, expected] of [
      ['Task 3', '1 2 3 4 5 6-7 8 13'],
      ['Task 2', '1 2 3 4 13'],
      ['Task 1', '13'],
    ]) {
      const builder = work();
      squashLive(builder, [[6, 7]]);
      builder.tip = builder.context.find(({ message }) => message.content === prompt)!.parentUuid;
      expect(shape(read(builder.user('Again')).conversation)).toBe(expected);
    }
  });

  it('overrules a squash that waits here and cuts into it', async () => {
    const builder = work();
    const transcript = await Transcript.open(builder.write());
    squash(transcript, { from: 2, to: 6 });
    squash(transcript, { from: 10, to: 11 });
    squashLive(builder, [[6, 7]]);
    builder.write(transcript.path);
    await transcript.readMore();
    expect(shape(transcript.conversation)).toBe('1 2 3 4 5 6-7 8 9 10-11 12');
  });

  it('is a conclusion in a forked session, which has only the last context', () => {
    const builder = work();
    squashLive(builder, [[2, 7]]);
    builder.entries.splice(
      0,
      builder.entries.findIndex(({ subtype }) => subtype === 'compact_boundary'),
    );
    for (const entry of builder.entries) Object.assign(entry, { parentUuid: undefined, standsFor: undefined });
    expect(shape(read(builder).conversation)).toBe('1 2-2 3 4 5 6 7 8');
    expect(read(builder).conversation.turn(1)!.kind).toBe('prompt');
    squashLive(builder, [[6, 7]]);
    expect(shape(read(builder).conversation)).toBe('1 2-2 3 4 5 6-7 8');
  });

  it('lists what the client sends after each of ten squashes, followed or opened, and in a copy', async () => {
    const folder = scratchFolder();
    let run = 0;
    const rounds = fc.array(fc.tuple(fc.nat(99), fc.nat(6)), { minLength: 10, maxLength: 10 });
    const property = fc.asyncProperty(rounds, async (picks) => {
      const builder = work();
      const path = join(folder, `${++run}.jsonl`);
      writeFileSync(path, builder.text);
      const followed = await Transcript.open(path);
      for (const [round, [start, length]] of picks.entries()) {
        const written = builder.text.length;
        const from = 1 + (start % followed.conversation.turns.length);
        const range = snapRange(followed.conversation, { from, to: from + length })!;
        squashLive(builder, [[range.from, range.to]]);
        builder.user(`More ${round}`, typed).read(`c${round}.ts`);
        const added = builder.text.slice(written);
        for (const half of [added.slice(0, added.length >> 1), added.slice(added.length >> 1)]) {
          appendFileSync(path, half);
          expect(await followed.readMore({ waitForReply: true })).not.toBe('replaced');
        }
        await followed.readMore();
        expect(callsInContext(followed.conversation)).toEqual(callsIn(builder.context));
        expect(followed.conversation.turns).toHaveLength(14 + 2 * round);
        expect(followed.conversation.conclusions.map((each) => each.squash.author)).not.toContain('client');
      }
      expect(followed.conversation.events).toEqual(read(builder).conversation.events);
      const copy = await Transcript.open((await writeSquashed(followed)).path);
      expect(callsInContext(copy.conversation)).toEqual(callsIn(builder.context));
      expect(copy.conversation.turns.filter(({ abandoned }) => abandoned)).toEqual([]);
      expect(copy.conversation.conclusions).toHaveLength(followed.conversation.conclusions.length);
    });
    await fc.assert(property, { seed: 5, numRuns: 8 });
  });
});

describe("another hook's compaction", () => {
  it('leaves the copy every answer that came after the last call', async () => {
    const builder = work().user('Thanks.', typed).answer('You are welcome.');
    builder.hook(builder.context.filter((_, index) => ![1, 2].includes(index)));
    const transcript = await Transcript.open(builder.user('Go on.', typed).answer('Gone on.').write());
    const { conversation } = await Transcript.open((await writeSquashed(transcript)).path);
    const titles = conversation.context.map((each) => each.kind === 'turn' && each.turn.event.title);
    expect(titles.slice(-5)).toEqual(['Done 3', 'Thanks.', 'You are welcome.', 'Go on.', 'Gone on.']);
  });

  it('counts only the calls that it kept, and the copy has no more', async () => {
    const builder = work();
    builder.hook(builder.context.filter((_, index) => ![1, 2, 7, 8, 9, 10].includes(index)));
    const transcript = await Transcript.open(builder.write());
    expect(shape(transcript.conversation)).toBe('1 2-2 3 4 5 6-7 8 9 10 11 12');
    expect(transcript.conversation.history.undo).toBeUndefined();
    const copy = await Transcript.open((await writeSquashed(transcript)).path);
    expect(callsInContext(copy.conversation)).toEqual(callsIn(builder.context));
  });

  it("does not take its own summary for the user's words", () => {
    const builder = work();
    const { conversation } = read(builder.hook([builtText('user', 'All so far.'), ...builder.context.slice(-6)]));
    expect(shape(conversation)).toBe('1-8 9 10 11 12');
    expect(conversation.conclusions[0]!.squash.body.summary).toBe('All so far.');
  });

  it("keeps what it added to the client's summary with it, also through a later squash", () => {
    const builder = work();
    builder.hook([builtText('user', 'A ledger.'), ...builder.context.slice(-6)], 'The summary.');
    const [first] = read(builder).conversation.conclusions;
    expect(first!.squash.body).toMatchObject({ summary: 'The summary.', ledger: 'A ledger.' });
    squashLive(builder, [[10, 11]]);
    const { conversation } = read(builder);
    expect(shape(conversation)).toBe('1-8 9 10-11 12');
    expect(conversation.conclusions[0]!.id).toBe(first!.id);
  });
});

describe('the title of a conclusion whose record a fork left behind', () => {
  const prompt = 'Why is "C:\\new" empty?';
  const line = promptLine(read(new HookBuilder().user(prompt, typed)).conversation.turn(1) as PromptTurn);

  it.each([
    [`${line.trim()}\n- 2 Read a.ts`, prompt],
    [`- 2 Read a.ts\n${line}, with 1 image`, prompt],
    ['Turn 2, me: It is a race.\n- 2 Read a.ts', 'It is a race.'],
    ['## Findings\nIt is a race.\nMore.', 'It is a race.'],
  ])('comes from its text (%#)', (summary, title) => {
    const builder = work();
    const draft = draftOfRange(read(builder).conversation, { from: 1, to: 12 }, 1_000_000);
    builder.hook(conclusionLines(draft.squash({ summary, author: 'agent' })));
    expect(read(builder).conversation.conclusions).toMatchObject([{ squash: { title } }]);
  });
});
