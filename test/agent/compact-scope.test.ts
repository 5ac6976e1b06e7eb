import { describe, expect, test } from 'vitest';
import { undoOrRedo } from '../../src/open/changes';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

const files = largeFiles(6);
const squash = (discard_from: number, rest = {}) =>
  call('compact_scope', { summary: 'The bug is in part2Value7.', discard_from, ...rest });
const lastResult = (h: Harness) => JSON.stringify(h.requests.at(-1)!.body.messages.at(-1));

describe('compact_scope', () => {
  test('replaces the turns up to now, and the loop carries on with the prefix still cached', async () => {
    const h = await Harness.start({ files });
    await h.say('Find the bug.', ...readParts(1, 2, 3), squash(2), answer('Found it.'));

    expect(h.api.rejected).toEqual([]);
    expect(h.state.conclusions).toMatchObject([{ from: 2, to: 5, author: 'agent' }]);
    const { messages } = h.requests.at(-1)!.body;
    expect(messages.map(({ role }) => role)).toEqual(['user', 'assistant', 'user']);
    expect(messages[1].content).toMatchObject([
      { name: 'compact_scope', input: { summary: 'The bug is in part2Value7.' } },
    ]);
    expect(lastResult(h)).toContain('src/part3.ts');
    expect(h.lastSent).not.toContain('compute(1, 150)');
    expect(h.requests.at(-1)!.usage!.cache_read_input_tokens).toBe(h.requests[0]!.usage!.cache_creation_input_tokens);
    expect(h.state.conclusions[0]!.receipt).toBeDefined();
  });

  test('beside other calls, the call moves into the conclusion and the others follow it', async () => {
    const h = await Harness.start({ files });
    const both = { text: 'Moving on.', thinking: 'Hm.', calls: [...squash(2).calls!, ...readParts(4)[0]!.calls!] };
    await h.say('Find the bug.', ...readParts(1, 2, 3), both, answer());

    const { messages } = h.requests.at(-1)!.body;
    expect(messages.flatMap(({ content }) => content.map((block) => block.name ?? block.type))).toEqual([
      'text',
      'text',
      'compact_scope',
      'tool_result',
      'text',
      'read',
      'tool_result',
    ]);
    expect(h.lastSent).toContain('compute(4, 150)');

    await h.squash({ from: 2, to: 4 }, 'Edited by the user.');
    await h.say('Go on.');
    expect(h.lastSent).not.toContain('The bug is in');
    undoOrRedo(h.host.current, 'undo');
    undoOrRedo(h.host.current, 'undo');
    await h.say('Again.');
    expect(h.lastSent).toContain('compute(1, 150)');
    expect(h.api.rejected).toEqual([]);
  });

  test('a bad bound gets the valid ranges with their sizes', async () => {
    const h = await Harness.start({ files });
    await h.say('Find the bug.', ...readParts(1, 2), squash(40), answer());
    expect(lastResult(h)).toMatch(/Nothing was squashed.*Valid ranges include 1–3 \([\d.]+k tokens\)/);
    expect(h.conversation.conclusions).toEqual([]);
  });

  test('tiny turns are refused, and after three refusals the agent is told to move on', async () => {
    const h = await Harness.start();
    const tiny = () => squash(2, { discard_to: 2 });
    await h.say('Look.', call('read', { path: 'README.md' }), tiny(), tiny(), tiny(), answer());
    expect(JSON.stringify(h.requests.at(-2)!.body.messages.at(-1))).not.toContain('move on');
    expect(lastResult(h)).toMatch(/would not shrink.*3 refusals in a row.*move on/);
  });

  test('the same range twice is refused', async () => {
    const h = await Harness.start({ files });
    await h.say('Find the bug.', ...readParts(1, 2), squash(2), squash(2), answer());
    expect(lastResult(h)).toContain('Turns 2–4 are already squashed');
  });

  test('its result names what the summary made up', async () => {
    const h = await Harness.start({ files });
    await h.say(
      'Find the bug.',
      ...readParts(1, 2),
      squash(2, { summary: 'See `inventedHelperName` in src/nowhere.ts.' }),
      answer(),
    );
    expect(lastResult(h)).toContain('inventedHelperName');
  });

  test.each([
    ['manual', {}, 0],
    ['suggest', { discard_to: 3 }, 0],
    ['automatic', { discard_to: 3 }, 1],
  ] as const)(
    'in %s mode, %o makes %i conclusions and otherwise a proposal',
    async (advisorMode, rest, conclusions) => {
      const h = await Harness.start({ files, settings: { advisorMode } });
      await h.say('Find the bug.', ...readParts(1, 2, 3), squash(2, rest), answer());
      expect(h.state.conclusions).toHaveLength(conclusions);
      expect(h.state.proposals).toHaveLength(1 - conclusions);
      expect(h.api.rejected).toEqual([]);
    },
  );

  test('the agent gets one hint at a boundary, and may act on it without review', async () => {
    const h = await Harness.start({ files: largeFiles(9, 600) });
    const surveys = [1, 2, 3, 4, 5, 6, 7, 8, 9].map((n) => call('bash', { command: `cat src/part${n}.ts` }));
    await h.say('Tidy up.', ...surveys, call('write', { path: 'index.ts', content: 'export {};' }), () => {
      const [, from, to] = /discard_from (\d+) and discard_to (\d+)/.exec(lastResult(h))!;
      return squash(Number(from), { discard_to: Number(to) });
    });
    expect(h.state).toMatchObject({ conclusions: [{ author: 'agent' }], proposals: [] });
    expect(h.lastSent.match(/call compact_scope with/g)).toHaveLength(1);
    expect(h.api.rejected).toEqual([]);
  });

  test('a hint that is followed later, even after a reload, needs no review', async () => {
    const h = await Harness.start({ files: largeFiles(9, 600) });
    await h.say('Explain.', ...readParts(1, 2, 3, 4, 5, 6, 7, 8, 9), answer());
    await h.say('Thanks.', answer());
    const [, from, to] = /discard_from (\d+) and discard_to (\d+)/.exec(h.lastSent)!;
    await h.restart();
    await h.say('Go on.', squash(Number(from), { discard_to: Number(to) }), answer());
    expect(h.state).toMatchObject({ conclusions: [{ author: 'agent' }], proposals: [] });
  });

  test('where nobody can review, a squash is applied, or refused if the user held its turns', async () => {
    const h = await Harness.start({ files, showsProposals: false });
    await h.say('Find the bug.', ...readParts(1, 2, 3), squash(2, { discard_to: 3 }), answer());
    expect(h.state.conclusions).toHaveLength(1);
    undoOrRedo(h.host.current, 'undo');
    await h.say('Go on.', squash(2), answer());
    expect(h.state).toMatchObject({ conclusions: [], proposals: [] });
    expect(lastResult(h)).toContain('left as they are');
  });

  test('a reviewed proposal is applied with its summary', async () => {
    const h = await Harness.start({ files, settings: { advisorMode: 'manual' } });
    await h.say('Find the bug.', ...readParts(1, 2), squash(2), answer());
    await h.post({ type: 'reviewProposal', id: h.state.proposals[0]!.id });
    await h.post({ type: 'apply', when: 'now' });
    expect(h.state.proposals).toEqual([]);
    expect(h.conversation.conclusions[0]!.squash.body.summary).toBe('The bug is in part2Value7.');
  });

  test('turns that the user brought back become a proposal', async () => {
    const h = await Harness.start({ files });
    await h.say('Find the bug.', ...readParts(1, 2), squash(2), answer());
    undoOrRedo(h.host.current, 'undo');
    await h.say('Go on.', squash(2), answer());
    expect(h.state.conclusions).toEqual([]);
    expect(h.state.proposals).toHaveLength(1);
  });

  test('a claim in text makes no conclusion, and no label is ever in assistant text', async () => {
    const h = await Harness.start({ files });
    await h.say('Find the bug.', ...readParts(1, 2), answer('Compacted turns 2–3.'));
    await h.say('Go on.');
    expect(h.state.conclusions).toEqual([]);
    const sent = h.requests.at(-1)!.body.messages;
    expect(JSON.stringify(sent.filter(({ role }) => role === 'assistant'))).not.toContain('[end of turn');
    expect(h.lastSent.match(/\[end of turn \d+\]/g)).toEqual([
      '[end of turn 1]',
      '[end of turn 2]',
      '[end of turn 3]',
      '[end of turn 5]',
    ]);
  });

  test('a file that was read and squashed can be edited, and recalled', async () => {
    const h = await Harness.start({ files });
    const edit = call('edit', { path: 'src/part1.ts', old_string: 'compute(1, 7)', new_string: 'fixed(1, 7)' });
    await h.say('Fix it.', ...readParts(1, 2), squash(2), edit, call('recall', { query: 'part2Value150' }), answer());
    expect(h.conversation.turn(5)).toMatchObject({ results: [{ outcome: 'ok' }] });
    expect(lastResult(h)).toContain('compute(2, 150)');
    await h.host.current.staleness.fileChanged(`${h.workspace}/src/part1.ts`);
    await expect.poll(() => h.state.conclusions[0]!.stale).toEqual(['src/part1.ts']);
  });
});

test('the system prompt and tools are under 12,000 characters', async () => {
  const h = await Harness.start();
  await h.say('Hello.');
  const { system, tools, model, thinking } = h.requests[0]!.body;
  expect(JSON.stringify({ system, tools }).length).toBeLessThan(12_000);
  expect({ model, thinking: thinking.type }).toEqual({ model: 'claude-sonnet-5-6', thinking: 'adaptive' });
});
