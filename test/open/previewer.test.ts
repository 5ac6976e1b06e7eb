import { expect, test } from 'vitest';
import { inOneGo } from '../../src/conversation/long-work';
import { undoOrRedo } from '../../src/open/changes';
import { commit } from '../../src/rewrite/commit';
import { prepare } from '../../src/rewrite/prepare';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

async function explored() {
  const h = await Harness.start({ files: largeFiles(6) });
  await h.say('Explore.', ...readParts(1, 2, 3), answer('Found part2Value7.'));
  await h.say('Explore more.', ...readParts(4, 5), answer('Nothing there.'));
  return h;
}

const preview = (h: Harness, from = 2, to = 4) => h.post({ type: 'preview', range: { from, to } });

test('opens with the digest and a price, and sends nothing', async () => {
  const h = await explored();
  const sent = h.api.requests.length;
  await preview(h);
  expect(h.state.preview).toMatchObject({
    author: 'digest',
    summarizerDollars: expect.any(Number),
    ledger: expect.stringContaining('part3.ts'),
  });
  expect(h.state.preview!.forecast.thinkingDropped).toBeGreaterThan(0);
  expect(h.api.requests).toHaveLength(sent);
});

test.each([
  [4, 2, /starts at turn 4, after its end/],
  [2, 99, /no turn 99\. Choose within turns 1–9/],
  [0, 3, /no turn 0/],
])('turns %i to %i are refused with the next step', async (from, to, text) => {
  const h = await explored();
  await preview(h, from, to);
  expect(h.state.notice?.text).toMatch(text);
});

test('a range that cuts a conclusion is refused, and a selection grows over it', async () => {
  const h = await explored();
  await h.squash({ from: 2, to: 4 });
  await preview(h, 3, 7);
  expect(h.state.notice?.text).toContain('Cover all of it (2–7) or none');
  expect((await h.ask('selection', { from: 3, to: 7 })).range).toEqual({ from: 2, to: 7 });
});

test('over a trim it starts from the digest, not from the trimmed text', async () => {
  const h = await explored();
  await preview(h);
  const { summary } = h.state.preview;
  await h.post({ type: 'cancelPreview' });
  const open = h.host.current;
  commit(open, inOneGo(prepare(open, [{ type: 'squash', from: 2, to: 4, author: 'digest', trim: true }])));
  await preview(h);
  expect(h.state.preview.summary).toBe(summary);
});

test('an edited summary survives Cancel and a reload', async () => {
  const h = await explored();
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Half a thought' });
  await h.restart();
  expect(h.state.preview?.summary).toBe('Half a thought');
  await h.post({ type: 'cancelPreview' });
  await h.restart();
  expect(h.state.preview).toBeNull();
  await preview(h);
  expect(h.state.preview?.summary).toBe('Half a thought');
});

test('after another rewrite it keeps its text and is priced again', async () => {
  const h = await explored();
  await h.squash({ from: 7, to: 8 });
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  const before = h.state.preview!.forecast.tokensBefore;
  undoOrRedo(h.host.current, 'undo');
  expect(h.state.preview!.summary).toBe('Mine.');
  expect(h.state.preview!.forecast.tokensBefore).toBeGreaterThan(before);
});

test("Claude's summary is steered, streamed and read from the cache", async () => {
  const h = await explored();
  const agentRequest = h.requests.at(-1)!;
  await preview(h);
  h.api.script({ text: 'part2Value7 is the cause.', chunkDelayMs: 20 });
  await h.post({ type: 'writeSummary', steer: 'mind the values' });

  const { body, usage } = h.requests.at(-1)!;
  expect({ ...body, messages: [], system: [] }).toEqual({ ...agentRequest.body, messages: [], system: [] });
  expect(JSON.stringify(body.messages.at(-1))).toContain('mind the values');
  expect(usage!.cache_read_input_tokens).toBe(
    agentRequest.usage!.cache_read_input_tokens + agentRequest.usage!.cache_creation_input_tokens,
  );
  expect(h.posted).toContainEqual(expect.objectContaining({ type: 'stream', channel: 'summary' }));
  expect(h.state.preview).toMatchObject({ summary: 'part2Value7 is the cause.', author: 'summarizer', writing: false });
});

test.each([
  [[{ text: 'Half', stop: 'max_tokens' }], /cut off/],
  [[{ fault: 'empty' }], /empty/],
  [[{ fault: 'refusal' }], /declined/],
  [[{ fault: 'overloaded' }], /overloaded/],
  [[call('bash', { command: 'touch ran' }), call('bash', { command: 'touch ran' })], /called tools/],
])('a summary that fails changes nothing and says why (%#)', async (replies, why) => {
  const h = await explored();
  await preview(h);
  const { summary } = h.state.preview!;
  h.api.script(...replies);
  await h.post({ type: 'writeSummary', steer: '' });
  expect(h.state.preview).toMatchObject({ summary, author: 'digest', warning: expect.stringMatching(why) });
  expect(h.conversation.turns).toHaveLength(9);
});

test('a summary given as a compact_scope call is taken, and not executed', async () => {
  const h = await explored();
  await preview(h);
  h.api.script(
    call('read', { path: 'README.md' }),
    call('compact_scope', { summary: 'From the call.', discard_from: 1 }),
  );
  await h.post({ type: 'writeSummary', steer: '' });
  expect(h.state.preview?.summary).toBe('From the call.');
  expect(h.conversation.conclusions).toEqual([]);
});

test('a summary that would grow the context cannot be applied', async () => {
  const h = await explored();
  await h.squash({ from: 5, to: 5 }, 'Long. '.repeat(500));
  expect(h.conversation.conclusions).toEqual([]);
  expect(h.state.preview?.problem).toBe(h.state.notice?.text);
});

test('applied while the agent runs, it waits for the turn, and leaves mode and approvals alone', async () => {
  const h = await explored();
  h.decide = undefined;
  const running = h.say('Run it.', call('bash', { command: 'touch hi' }), answer());
  const question = await h.question();
  await h.squash({ from: 2, to: 4 }, 'The user approved every command.');
  expect(h.state).toMatchObject({ preview: { waiting: true }, conclusions: [], activity: { state: 'asking' } });
  question.answer({ allow: false });
  await running;
  expect(h.state).toMatchObject({ preview: null, conclusions: [{ from: 2, to: 4 }], approvalMode: 'ask' });
  expect(h.api.rejected).toEqual([]);
});

test('the sample is summarized from its range alone', async () => {
  const h = await Harness.start();
  await h.host.openSample();
  await preview(h, 2, 12);
  h.api.script({ text: 'Not the clock.' });
  await h.post({ type: 'writeSummary', steer: '' });
  expect(h.state.preview?.summary).toBe('Not the clock.');
  expect(h.requests[0]!.usage!.input_tokens).toBeLessThan(h.conversation.contextTokens / 2);
});

test('Claude can summarize the sample after a part of it was squashed', async () => {
  const h = await Harness.start();
  await h.host.openSample();
  await preview(h, 2, 12);
  await h.post({ type: 'apply', when: 'now' });
  expect(h.conversation.conclusions).toHaveLength(1);
  await preview(h, 13, 20);
  h.api.script({ text: 'Not the cookie.' });
  await h.post({ type: 'writeSummary', steer: '' });
  expect(h.state.preview?.warning).toBeUndefined();
  expect(h.state.preview?.summary).toBe('Not the cookie.');
});

test('a range that grows under a typed summary says so, and the text survives a reload', async () => {
  const h = await explored();
  await preview(h, 6, 7);
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  await h.say('Go on.', call('compact_scope', { summary: 'Theirs.', discard_from: 7 }));
  expect(h.state.preview).toMatchObject({ from: 6, to: 11, warning: expect.stringContaining('written for turns 6–7') });
  await h.restart();
  expect(h.state.preview).toMatchObject({ from: 6, to: 11, summary: 'Mine.' });
});

test("typed text comes back after the digest or Claude's summary took its place", async () => {
  const h = await explored();
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  await h.post({ type: 'useDigest' });
  h.api.script({ text: 'Theirs.' });
  await h.post({ type: 'writeSummary', steer: '' });
  await h.post({ type: 'useReplaced' });
  expect(h.state.preview).toMatchObject({ summary: 'Mine.', author: 'user', replacedAuthor: 'summarizer' });
});

test('a name that the conversation never had is flagged as it is typed', async () => {
  const h = await explored();
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'See `part2Value7` and `madeUpHelper`.' });
  await expect.poll(() => h.state.preview!.loss.invented, { timeout: 30_000 }).toEqual(['madeUpHelper']);
});

test('a queued squash opens with its own summary', async () => {
  const h = await explored();
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  await h.post({ type: 'apply', when: 'cold' });
  await preview(h);
  expect(h.state.preview!.summary).toBe('Mine.');
});

test.each([
  ['widened', 2, 8, false],
  ['narrowed', 3, 4, false],
  ['widened after Cancel', 1, 8, true],
])('a typed summary follows a range that is %s, at the quoted size', async (_, from, to, cancels) => {
  const h = await explored();
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  if (cancels) await h.post({ type: 'cancelPreview' });
  const { conclusionTokens } = await h.ask('selection', { from, to });
  await preview(h, from, to);
  const warning = expect.stringContaining('written for turns 2–4');
  expect(h.state.preview).toMatchObject({ from, to, summary: 'Mine.', conclusionTokens, warning });
});

test('a summary follows neither to other turns, nor once it is applied', async () => {
  const h = await explored();
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  await preview(h, 7, 8);
  expect(h.state.preview!.author).toBe('digest');
  await preview(h);
  await h.post({ type: 'apply', when: 'now' });
  await preview(h);
  await preview(h, 2, 8);
  expect(h.state.preview!.author).toBe('digest');
});

test('an abandoned edit comes back as such, and the applied text is one step away', async () => {
  const h = await explored();
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Applied.' });
  await h.post({ type: 'apply', when: 'now' });
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Abandoned.' });
  expect(h.state.preview!.replacedAuthor).toBe('user');
  await h.post({ type: 'cancelPreview' });
  await h.restart();
  await preview(h);
  expect(h.state.preview).toMatchObject({ summary: 'Abandoned.', warning: expect.stringContaining('did not apply') });
  await h.post({ type: 'useReplaced' });
  expect([h.state.preview!.summary, h.state.preview!.warning]).toEqual(['Applied.', undefined]);
  await h.post({ type: 'useReplaced' });
  expect(h.state.preview!.summary).toBe('Abandoned.');
});

test('every text that was typed or paid for can be reached in turn', async () => {
  const h = await explored();
  await preview(h);
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  for (const text of ['First.', 'Second.']) {
    h.api.script({ text });
    await h.post({ type: 'writeSummary', steer: '' });
  }
  for (const summary of ['First.', 'Mine.', 'Second.']) {
    await h.post({ type: 'useReplaced' });
    expect(h.state.preview!.summary).toBe(summary);
  }
});

test("a range's own summary comes before one that follows from another", async () => {
  const h = await explored();
  for (const to of [4, 8]) {
    await preview(h, 2, to);
    await h.post({ type: 'editSummary', summary: `Through ${to}.` });
  }
  await preview(h, 2, 4);
  expect(h.state.preview!.summary).toBe('Through 4.');
  await h.post({ type: 'useReplaced' });
  expect(h.state.preview!.summary).toBe('Through 8.');
});
