import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { recallForAgent, searchTurns } from '../../src/compaction/recall/search-turns';
import { RereadTally } from '../../src/compaction/loss/rereads';
import { WordIndex } from '../../src/compaction/recall/word-index';
import { Builder } from '../support/builder';
import { conclude, debugging, filler } from './fixtures';

const rereadsOf = ({ conversation }, id) => conversation.reader(RereadTally).of(id);

const turnsFor = (chat: Builder, query: string) => searchTurns(chat.conversation, query).map(({ n }) => n);

describe('search', () => {
  it.each([
    ['refresh', 'refreshToken'],
    ['token', 'MAX_TOKEN_AGE'],
    ['server', 'HTTPServerError'],
    ['refresh token', 'refreshToken'],
    ['refresh_token', 'refreshToken'],
    ['expires', 'expiry'],
    ['freshTok', 'refreshToken'],
    ['ÜBERGRÖSSE', 'übergrösse'],
    ['競合', 'トークンの競合です'],
    ['?.(', 'call?.()'],
  ])('finds %s in %s, with an excerpt', (query, text) => {
    const chat = new Builder()
      .prompt('Go.')
      .bash('one', filler(5))
      .bash('two', `${filler(50)}${text}\n${filler(50)}`);
    expect(searchTurns(chat.conversation, query)).toEqual([
      { n: 3, excerpt: expect.stringContaining(`bash output: …${text}`) },
    ]);
  });

  it('ranks the turn with the exact name above many with its words', () => {
    const chat = new Builder().prompt('Go.').bash('list', `${filler()} src/auth/token.ts`);
    for (let n = 0; n < 50; n++) chat.answer('The auth token in src, token.ts and src/auth.');
    expect(turnsFor(chat, 'src/auth/token.ts')[0]).toBe(2);
  });

  it('always finds a name that one turn holds', () => {
    const name = fc.stringMatching(/^[a-z]{2,6}[A-Z_./-][a-z0-9]{2,6}$/);
    fc.assert(
      fc.property(fc.array(name, { minLength: 1, maxLength: 60 }), (names) => {
        const chat = new Builder().prompt('Go.').bash('list', names.join(' ')).answer('Done.');
        for (const each of names) expect(turnsFor(chat, each)[0]).toBe(2);
      }),
      { seed: 5, numRuns: 40 },
    );
  });

  it('sees output that was cut, and what a turn gains after it was indexed, but no thinking', () => {
    const chat = new Builder().prompt('Go.');
    chat.calls([{ name: 'bash', input: {}, output: 'start', whole: 'start zebra' }], { thinking: 'walrus' });
    expect([turnsFor(chat, 'zebra'), turnsFor(chat, 'walrus'), turnsFor(chat, 'big heron')]).toEqual([[2], [], []]);
    expect(turnsFor(chat.apply(chat.recorder.note('A heron.', 0)), 'big heron')).toEqual([2]);
  });

  it('gives nothing for a blank query', () => {
    expect(turnsFor(debugging(), '  ')).toEqual([]);
  });

  it('can be prepared in slices', () => {
    const { conversation } = debugging();
    let slices = 1;
    while (!conversation.reader(WordIndex).catchUp(() => true)) slices++;
    expect(slices).toBe(8);
    expect(searchTurns(conversation, 'clock drift')[0]?.n).toBe(4);
  });
});

describe("the agent's recall", () => {
  it('searches only squashed turns', () => {
    const chat = debugging();
    expect(recallForAgent(chat.conversation, { query: 'clockSkew' }).text).toContain('No turn is squashed');
    chat.apply(conclude(chat, { from: 2, to: 3 }).squash);
    expect(recallForAgent(chat.conversation, { query: 'clockSkew' }).text.match(/- Turn \d+/g)).toEqual(['- Turn 3']);
  });

  it('fetches a turn in pages that add up to all of it', () => {
    const { conversation } = debugging();
    let whole = '';
    for (let offset = 0; !Number.isNaN(offset);) {
      const { text } = recallForAgent(conversation, { turn: 3, offset });
      expect(text.length).toBeLessThan(12_300);
      whole += text.slice(text.indexOf('\n') + 1);
      offset = Number(/with offset (\d+)/.exec(text)?.[1]);
    }
    expect(whole).toContain(`export function clockSkew() {}\n${filler()}`);
  });

  it.each([
    [{}, 'Give a query'],
    [{ turn: 99 }, 'There is no turn 99. The turns are 1 to 8.'],
    [{ turn: 1.5 }, 'There is no turn 1.5.'],
    [{ turn: 1, offset: 999 }, 'Give a whole offset'],
  ])('refuses %j', (input, text) => {
    expect(recallForAgent(debugging().conversation, input)).toEqual({
      isError: true,
      text: expect.stringContaining(text),
    });
  });

  it('does not reach past a clear', () => {
    const { conversation } = debugging().apply({ type: 'clear' }).prompt('Next.');
    expect(recallForAgent(conversation, { turn: 3 }).isError).toBe(true);
  });
});

describe('re-reads', () => {
  it('count the first read of a file that only squashed turns had shown, and outlast an edit of the summary', () => {
    const chat = debugging().read('src/auth/refresh.ts');
    const { squash } = conclude(chat, { to: 8 });
    chat.apply(squash);
    expect(rereadsOf(chat, squash.id)).toBeUndefined();
    chat.read('src/clock.ts', filler()).read('src/clock.ts').read('src/auth/refresh.ts').read('new.ts');
    const cost = { files: 1, tokens: expect.closeTo(chat.conversation.turn(10)!.tokens, -3) };
    expect(rereadsOf(chat, squash.id)).toEqual(cost);
    const edited = conclude(chat, { to: 8, summary: 'Edited.' }).squash;
    expect(rereadsOf(chat.apply(edited), edited.id)).toEqual(cost);
  });

  it('do not count a read while the squash was undone', () => {
    const chat = debugging();
    chat.apply(conclude(chat).squash, { type: 'undo', at: 0 }).read('src/clock.ts').apply({ type: 'redo', at: 0 });
    expect(rereadsOf(chat, 1)).toBeUndefined();
  });
});
