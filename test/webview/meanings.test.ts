// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import { MEANINGS, meaningOf, meaningsIn } from '../../src/conversation/meanings';
import { CONCLUSION, HEADER, Sidebar, textOf } from './sidebar';

const hoverOf = (element: Element) => element.closest('[title]')?.getAttribute('title');

test('a label is explained by the longest terms in it, in any of their forms, each once', () => {
  expect(meaningsIn('Cache miss')).toBe(meaningOf('cache miss'));
  expect(meaningsIn('3 concluded episodes, trimmed, and an episode')).toBe(meaningOf('concluded', 'episode', 'trim'));
  expect(meaningsIn('Squashline’s picker returns')).toBeUndefined();
});

test('every term is found in its own name', () => {
  for (const [term, meaning] of Object.entries(MEANINGS)) expect(meaningsIn(term)).toContain(meaning);
});

test('the header and a conclusion explain themselves on hover', async () => {
  const sidebar = await Sidebar.open({ conclusions: [{ ...CONCLUSION, stale: ['a.ts'] }] });
  expect(hoverOf(sidebar.find('.gauges'))).toContain(MEANINGS.context);
  expect(hoverOf(sidebar.find('.gauges .cache'))).toContain(MEANINGS.cache);
  expect(hoverOf(sidebar.find('.conclusion .flag'))).toContain(MEANINGS.conclusion);
  expect(hoverOf(sidebar.find('.flag.warning'))).toBe(`${meaningOf('stale')}\na.ts`);
});

test('keep-warm shows its state and its cost, and opens its switch', async () => {
  const sidebar = await Sidebar.open({ keepWarm: true, header: { ...HEADER, upkeepDollars: 0.12 } });
  expect(textOf(sidebar.find('.keep-warm'))).toMatch(/\$0\.12 so far\s*On/);
  await sidebar.patch({ keepWarm: false });
  await sidebar.click('Keep-warm: Off');
  expect(sidebar.posted.at(-1)).toEqual({ type: 'command', command: 'chooseKeepWarm' });
  await sidebar.patch({ header: { ...HEADER, source: 'transcript' } });
  expect(sidebar.all('.keep-warm')).toEqual([]);
});

test('the empty sidebar leads with the workspace’s conversations, and one click opens one', async () => {
  const sidebar = await Sidebar.open({ header: null }, 0);
  expect(sidebar.all('.recent')).toEqual([]);
  const row = { path: '/a.jsonl', title: 'Fix <b>login', updatedAt: Date.now() - 7_300_000, contextTokens: 84_000 };
  await sidebar.patch({ transcriptsFound: 1, recentTranscripts: [row] });
  expect(textOf(sidebar.find('button, vscode-button'))).toBe('Fix <b>login 2 hours ago · 84k tokens');
  await sidebar.click('Fix <b>login');
  expect(sidebar.posted.at(-1)).toEqual({ type: 'showConversation', path: '/a.jsonl' });
});
