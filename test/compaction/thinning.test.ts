import { beforeAll, describe, expect, it } from 'vitest';
import { expectConclusion } from '../../src/compaction/expected-size';
import { withoutLabel } from '../../src/compaction/ledger/copied-prompts';
import { searchTurns } from '../../src/compaction/recall/search-turns';
import { OldPrompts } from '../../src/compaction/thinning/old-prompts';
import { Builder } from '../support/builder';
import { conclude, filler } from './fixtures';

const RULES = [
  'Never touch legacy/.',
  'From now on, write the changelog in French.',
  '今後は必ずタブを使ってください。',
];
const request = (n: number) =>
  `Add the ${n}th export format, with a flag for it. ${'It goes beside the others. '.repeat(8)}`;
const todo = (...statuses: string[]) => ({
  name: 'TodoWrite',
  input: { todos: statuses.map((status, n) => ({ status, content: `Migrate table ${n}` })) },
});

const ids = (n: number) => Array.from({ length: 30 }, (_, index) => n * 100 + index).join(', ');

function task(chat: Builder, n: number) {
  return chat
    .prompt(request(n))
    .read(`src/seen${n}.ts`, filler(600))
    .edit(`src/format${n}.ts`)
    .answer(
      `The cause was that \`format${n}\` had no writer for ${ids(n)}, so it has one now. Shall I go on to number ${n + 1}?`,
    );
}

/** Squashes each few tasks, and merges all at every third squash. */
function grow(chat: Builder, tasks: number, first = 0) {
  const merges: (ReturnType<typeof conclude> & { forecast: number })[] = [];
  for (let n = first + 1; n <= first + tasks; n++) {
    task(chat, n);
    if (n % 4 > 0) continue;
    const from = n % 12 === 0 ? 1 : (chat.conversation.conclusions.at(-1)?.to ?? 0) + 1;
    const forecast = expectConclusion(chat.conversation, { from, to: chat.conversation.turns.length }).tokens;
    const made = conclude(chat, { from });
    chat.apply(made.squash);
    if (n % 12 === 0) merges.push({ ...made, forecast });
  }
  return merges;
}

describe('conclusions that are merged again and again', () => {
  const chat = new Builder().prompt('Build the exporter.').answer('Ready.');
  let merges: ReturnType<typeof grow>;
  beforeAll(() => {
    for (const rule of RULES) chat.prompt(rule).answer('Noted.');
    chat
      .prompt('The staging host is called pelican.')
      .calls([todo('completed', 'pending')])
      .answer('Noted.');
    chat.apply(
      { type: 'pin', at: 0, id: 1, turn: 9 },
      { type: 'pin', at: 0, id: 2, turn: 3, text: 'Ship on Fridays.' },
    );
    chat.prompt('Look at the clock.').read('src/clock.ts', filler()).answer('The skew stays under 40 ms.');
    chat.apply(conclude(chat, { kept: ['40 ms'] }).squash);
    merges = grow(chat, 240);
  });

  it('lose nothing at first, and then level off at the size that was forecast', () => {
    expect(merges[0]!.squash.thinned).toBeUndefined();
    for (let n = 1; n <= 12; n++) expect(merges[0]!.text).toContain(request(n));
    const sizes = merges.map(({ squash }) => squash.tokens);
    expect(sizes.at(-1)).toBeLessThan(sizes.at(-5)! * 1.02);
    for (const { forecast, squash } of merges.slice(5))
      expect(Math.abs(forecast / squash.tokens - 1)).toBeLessThan(0.25);
  });

  it('keep the first prompt, rules, pins, kept items and open to-do items, each once', () => {
    const { text } = merges.at(-1)!;
    const lasting = [
      'Build the exporter.',
      'called pelican',
      'Ship on Fridays.',
      'under 40 ms. (turn',
      'Migrate table 1',
    ];
    for (const part of [...RULES, ...lasting, request(240), 'What the assistant said', 'Thinned out:'])
      expect(text.split(part), part).toHaveLength(2);
    expect(text).toContain('go on to number 241?');
    expect(text).not.toContain('go on to number 100?');
  });

  it("say what they leave to recall, and put no word in the user's mouth", () => {
    const { squash, text, draft } = merges.at(-1)!;
    expect(text).toMatch(/\[turns \d+–\d+: \d+ prompts left out; recall has the text\]/);
    expect(text).not.toContain(request(50));
    expect(searchTurns(chat.conversation, 'the 50th export format')[0]!.excerpt).toContain('50th');
    expect(draft.loss(draft.digest).missing[0]!.kind).toBe('prompt');
    for (const block of squash.body.prompts) {
      const [, words, turn] = /^([^]*)\n\[end of turn (\d+)\]$/.exec(block.text) ?? [];
      if (words)
        expect(chat.conversation.turn(Number(turn))!.event.body.content).toEqual([{ type: 'text', text: words }]);
    }
  });

  it('change only their summary when they are edited', () => {
    const { squash } = merges.at(-1)!;
    expect(conclude(chat, { kept: squash.body.kept }).squash.body).toEqual({
      ...squash.body,
      callId: expect.any(String),
    });
  });

  it('take back a prompt that is pinned late, and drop an item once it is done', () => {
    const { n } = chat.conversation.turns.find(({ event }) => event.title.includes(' 50th'))!;
    chat.apply({ type: 'pin', at: 0, id: chat.conversation.nextId, turn: n });
    chat
      .prompt('Finish the migration.')
      .calls([todo('completed', 'completed')])
      .answer('Done.');
    const { text } = grow(chat, 12, 240).at(-1)!;
    expect(text).toContain(request(50));
    expect(text).not.toContain('Migrate table 1');
  });
});

describe('an old prompt', () => {
  const later = Array.from({ length: 200 }, (_, n) => `Use option ${n} for this one. ${request(n)}`);
  const fateOf = (words: string) => new OldPrompts().thin([words, ...later])[0];

  it.each([
    "Don't edit generated files.",
    'Please always run the linter first',
    'Remember that the API is frozen.',
    'Could you use pnpm from now on?',
    'Never embed a key in the source.',
    'Ne modifie jamais le dossier vendor.',
    '以后都用中文回答',
  ])('stays for good when it lays down a rule: %s', (words) => expect(fateOf(words)).toBe(words));

  it.each([
    'You may edit legacy/ again.',
    'Forget what I said about tabs.',
    'The changelog no longer needs to be in French.',
  ])('stays for good when it takes a rule back: %s', (words) => expect(fateOf(words)).toBe(words));

  it.each(["Don't push yet", 'never mind', 'Why does it always fail?', 'It never worked.', '```\nalways: true\n```'])(
    'goes in time when it does not: %s',
    (words) => expect(fateOf(words)).toBeUndefined(),
  );

  it.each(['[turn 3]', '[earlier turn 3, answer 1]', '[end of turn 3]', '[end of earlier turn 3]'])(
    'is told from the label that it was stored with: %s',
    (label) => expect(withoutLabel({ type: 'text', text: `Go on.\n${label}` })).toBe('Go on.'),
  );

  it('keeps the very sentence of its rule when it is long', () => {
    expect(fateOf(`${request(1)}Never log a token. ${request(2)}`)).toBe('Never log a token.');
  });
});
