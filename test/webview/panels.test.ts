// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import { CONCLUSION, HEADER, Sidebar, textOf } from './sidebar';

const cursorOf = (sidebar: Sidebar) => sidebar.find('[role=tree]').getAttribute('aria-activedescendant');

test('the empty sidebar offers a transcript first when there is one', async () => {
  const sidebar = await Sidebar.open({ header: null, hasKey: false }, 0);
  const offers = () => sidebar.all('vscode-button').map(textOf);
  expect(offers()).toEqual(['Try the Sample', 'Open Transcript', 'Set API Key']);
  await sidebar.patch({ transcriptsFound: 3, hasKey: true });
  expect(offers()).toEqual(['Open Transcript', 'Try the Sample']);
});

test('the sample is labelled as simulated', async () => {
  expect((await Sidebar.open({ header: { ...HEADER, source: 'sample' } })).text).toContain('Simulated');
});

test('search waits for a pause in typing, and a hit opens the conclusion that holds it', async () => {
  const sidebar = await Sidebar.open({ conclusions: [CONCLUSION] });
  await sidebar.receive({ type: 'show', panel: 'search' });
  for (const text of ['re', 'refresh(']) await sidebar.type('.search vscode-text-field', text);
  await sidebar.wait(200);
  expect(sidebar.queries('search').map(({ query }) => query.ask)).toEqual([{ query: 'refresh(', limit: 31 }]);
  await sidebar.answer('search', [{ n: 5, excerpt: 'uses <b>RefreshToken' }]);
  expect(textOf(sidebar.find('mark'))).toBe('Refresh');
  await sidebar.click('Turn 5');
  expect(cursorOf(sidebar)).toBe('turn-5');
});

test('the picture reads out each point and jumps to its turn', async () => {
  const none = { base: 0, prompts: 0, answers: 0, thinking: 0, reads: 0, edits: 0, commands: 0, conclusions: 0 };
  const sidebar = await Sidebar.open();
  await sidebar.click('Context:');
  await sidebar.answer('picture', [
    { turn: 4, tokens: { ...none, base: 3_000, reads: 40_000 }, dollars: 0.5, miss: true },
    { turn: 10, tokens: { ...none, base: 3_000 }, dollars: 0.7, squash: true },
  ]);
  await sidebar.press('[role=slider]', 'ArrowLeft', 'Enter');
  expect(sidebar.find('[role=slider]').getAttribute('aria-valuetext')).toBe('Turn 4 · 43k · cache miss, cost $0.50');
  expect(cursorOf(sidebar)).toBe('turn-4');
});

test.each([
  [74, '66% less'],
  [242, '10% more'],
])('a replay that costs $%i against $220 says %s, with the output cost and its limits', async (cost, change) => {
  const policy = (contextCost: number) => ({
    contextCost,
    meanContextTokens: 9,
    squashes: 1,
    rereads: 0,
    whileBlocked: 0,
  });
  const policies = { 'as-recorded': policy(220), 'squashline-yours': policy(cost) };
  const sidebar = await Sidebar.open({
    replay: { model: 'm', conversations: 2, requests: 9, outputCost: 41, policies },
  });
  expect(sidebar.text).toContain(`Context costs ${change}`);
  expect(sidebar.text).toMatch(/Output.*\$41\.00.*API prices, not a subscription’s bill/);
});

test.each([
  ['suggest', 'if you squash concluded work whenever that is suggested'],
  ['automatic', 'in automatic mode'],
  ['manual', 'in manual mode, if you squash nothing yourself'],
] as const)(
  'a replay in %s mode says what it assumes, and counts no re-reads of the recording',
  async (mode, words) => {
    const policy = { contextCost: 5, meanContextTokens: 9, squashes: 1, rereads: 0, whileBlocked: 0 };
    const policies = { 'as-recorded': policy, 'squashline-yours': { ...policy, rereads: 3 } };
    const sidebar = await Sidebar.open({
      replay: { model: 'm', conversations: 2, requests: 9, outputCost: 41, policies, advisorMode: mode },
    });
    expect(sidebar.text).toContain(`$5.00 ${words}, against $5.00 as recorded`);
    expect(sidebar.text.match(/\d re-reads/g)).toEqual(['3 re-reads']);
  },
);
