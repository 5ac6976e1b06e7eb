import { describe, expect, test } from 'vitest';
import { totalsOf } from '../../src/conversation/context';
import { Conversation } from '../../src/conversation/conversation';
import type { Squash } from '../../src/conversation/cuts';
import { clip, formatDollars, formatTokens } from '../../src/conversation/format';
import type { Range } from '../../src/conversation/parts';
import { rangeProblem, squashableRange } from '../../src/conversation/range';
import { Builder } from '../support/builder';
import { eventOf } from '../support/rewrites';

function tenTurns() {
  const chat = new Builder().prompt('Start.');
  for (let n = 2; n <= 10; n++) chat.calls([{ name: 'read', input: { path: `${n}.ts` } }], { thinking: 'Hm.' });
  return chat;
}

function squashOf({ conversation }: Builder, range: Range): Squash {
  const id = conversation.nextId;
  const body = { prompts: [], callId: `squash_${id}`, summary: 'Summary.', ledger: 'Ledger.' };
  return {
    type: 'squash',
    at: 0,
    id,
    ...range,
    author: 'user',
    title: '',
    tokens: 5,
    promptBlocks: 0,
    keepsPrompt: false,
    files: [],
    body,
  };
}

/** A star marks a turn whose thinking is sent. */
const shape = ({ conversation }: Builder) =>
  conversation.context
    .map((segment) =>
      segment.kind === 'turn'
        ? `${segment.first}${segment.thinking ? '*' : ''}`
        : `[${segment.first}-${segment.conclusion.to}]`,
    )
    .join(' ');

function bill(chat: Builder, size: number) {
  const usage = { input: 0, cacheRead: 0, cacheWrite5m: size, cacheWrite1h: 0, output: 1 };
  const { key } = totalsOf(chat.conversation.context);
  return chat.apply({
    type: 'request',
    at: chat.now,
    purpose: 'agent',
    model: 'claude-sonnet-5-6',
    key,
    markers: [],
    usage,
  });
}

describe('the context', () => {
  test('thinking is sent only after the prefix that it was made under', () => {
    const chat = tenTurns();
    chat.apply(squashOf(chat, { from: 3, to: 6 })).answer('Done.', { thinking: 'Hm.' });
    expect(shape(chat)).toBe('1 2* [3-6] 7 8 9 10 11*');
    chat.apply({ type: 'undo', at: 0 });
    expect(shape(chat)).toBe('1 2* 3* 4* 5* 6* 7* 8* 9* 10* 11');
    chat.apply({ type: 'redo', at: 0 });
    expect(shape(chat)).toBe('1 2* [3-6] 7 8 9 10 11*');
  });

  test('restoring a conclusion over earlier ones gives the turns; undoing it gives the earlier ones', () => {
    const chat = tenTurns();
    chat.apply(squashOf(chat, { from: 3, to: 4 }));
    chat.apply(squashOf(chat, { from: 2, to: 6 }));
    chat.apply(squashOf(chat, { from: 8, to: 9 }));
    chat.apply({ type: 'restore', conclusion: 2 });
    expect(shape(chat)).toBe('1 2* 3* 4* 5* 6* 7* [8-9] 10');
    chat.apply(...Array.from({ length: 3 }, () => ({ type: 'undo', at: 0 }) as const));
    expect(shape(chat)).toBe('1 2* [3-4] 5 6 7 8 9 10');
  });

  test('contextAfter gives what applying would, and applies nothing', () => {
    const chat = tenTurns();
    const [squash, before] = [squashOf(chat, { from: 3, to: 6 }), shape(chat)];
    const previewed = chat.conversation.contextAfter(eventOf(squash));
    expect(shape(chat)).toBe(before);
    expect(chat.apply(squash).conversation.context).toEqual(previewed);
    expect(Conversation.from(chat.conversation.events).context).toEqual(previewed);
  });

  test('the context after an undo keeps up with new turns', () => {
    const chat = tenTurns();
    const undo = { type: 'undo', at: 0 } as const;
    chat.apply(squashOf(chat, { from: 3, to: 6 })).conversation.contextAfter(undo);
    const previewed = bill(chat.read('a.ts'), 9_000).prompt('Next.').conversation.contextAfter(undo);
    expect(chat.apply(undo).conversation.context).toEqual(previewed);
  });

  test('no two of 100,000 prefixes share a key', () => {
    const chat = new Builder().prompt('Start.');
    const [, prompt] = chat.conversation.events;
    for (let turn = 2; turn <= 100_000; turn++) chat.conversation.apply({ ...prompt, turn } as never);
    expect(new Set(chat.conversation.context.map(({ key }) => key)).size).toBe(100_000);
  });

  test('a trailing prompt is never part of a range', () => {
    const { conversation } = tenTurns().prompt('Next.');
    expect(squashableRange(conversation)).toEqual({ from: 1, to: 10 });
    expect(rangeProblem(conversation, { from: 5, to: 11 })).toBe(
      'Turn 11 is a prompt with no reply yet. Choose within turns 1–10.',
    );
  });
});

describe('sizes', () => {
  test('a turn gets what the next request added', () => {
    const chat = bill(new Builder().prompt('Start.'), 3_000).read('a.ts', 'word '.repeat(500));
    expect(chat.conversation.isMeasured).toBe(false);
    const { conversation } = bill(chat, 3_700);
    expect(conversation.turn(2)).toMatchObject({ tokens: 700, measured: true });
    expect([conversation.contextTokens, conversation.isMeasured]).toEqual([3_700, true]);
  });

  test('a request smaller than its turns shrinks them', () => {
    const chat = bill(new Builder().prompt('Start.'), 3_000).read('a.ts', 'word '.repeat(50_000));
    const { conversation } = bill(chat, 9_000);
    expect([conversation.contextTokens, conversation.baseTokens > 2_000]).toEqual([9_000, true]);
  });

  test('growth that no turn can explain is not put on one', () => {
    const { conversation } = bill(bill(new Builder().prompt('Start.'), 3_000).read('a.ts'), 80_000);
    expect(conversation.turn(2)!.measured).toBe(false);
    expect(conversation.contextTokens).toBe(80_000);
  });
});

test('figures', () => {
  expect([999, 1_000, 9_949, 9_950, 999_499, 999_500, 1_250_000].map(formatTokens)).toEqual([
    '999',
    '1.0k',
    '9.9k',
    '10k',
    '999k',
    '1M',
    '1.3M',
  ]);
  expect([undefined, 0, 0.0004, 0.0123, 0.0996, 12.3].map(formatDollars)).toEqual([
    'unknown',
    '$0.00',
    '<$0.001',
    '$0.012',
    '$0.10',
    '$12.30',
  ]);
  expect(clip('a😀😀', 3)).toBe('a…');
  for (const length of [8, 9]) expect(clip('Fixed … and tested', length)).toBe('Fixed …');
});
