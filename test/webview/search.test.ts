// @vitest-environment happy-dom
import { beforeEach, expect, test, vi } from 'vitest';
import type { ViewState } from '../../src/views';
import { BODY, CONCLUSION, PREVIEW, Sidebar, textOf } from './sidebar';

const highlights = new Map<string, Set<Range>>();
const highlighted = () => [...highlights.values()].flatMap((ranges) => [...ranges].map(String));

beforeEach(() => {
  highlights.clear();
  vi.stubGlobal('CSS', { highlights });
  vi.stubGlobal('Highlight', function (...ranges: Range[]) {
    return new Set(ranges);
  });
});

async function search(query: string, turns: number[], state: Partial<ViewState> = {}) {
  const sidebar = await Sidebar.open(state);
  const episodes = [
    { from: 1, to: 8, title: 'Login', concluded: true, tokens: 9 },
    { from: 9, to: 10, title: 'Logout', concluded: false, tokens: 9 },
  ];
  await sidebar.receive({ type: 'episodes', start: 0, episodes });
  await sidebar.press('[aria-label=Message]', 'Ctrl+f');
  await sidebar.type('.search vscode-text-field', query);
  await sidebar.wait(200);
  await sidebar.answer(
    'search',
    turns.map((n) => ({ n, excerpt: query })),
  );
  return sidebar;
}

test.each([
  ['a folded episode', {}],
  ['a conclusion', { conclusions: [CONCLUSION] }],
  ['a preview', { preview: PREVIEW }],
  ['a clear', { clearedThrough: 8 }],
])('a hit under %s opens its turn with the match highlighted', async (_, state) => {
  const sidebar = await search('at src/auth.ts', [5], state);
  await sidebar.click('Turn 5');
  await sidebar.answer('turn', {
    ...BODY,
    calls: [{ tool: 'bash', input: 'test', output: 'It fails At src/auth.ts:3' }],
  });
  expect(sidebar.find('#turn-5').getAttribute('aria-expanded')).toBe('true');
  expect(highlighted()).toEqual(['At src/auth.ts']);
  await sidebar.click('Close Search');
  expect(highlighted()).toEqual([]);
});

test('a match in a closed section opens it, and another form of the word is found by its stem', async () => {
  const sidebar = await search('refreshing', [5]);
  await sidebar.click('Turn 5');
  await sidebar.answer('turn', { ...BODY, notes: ['It refreshes twice.'] });
  expect(highlighted()).toEqual(['refr']);
});

test('a full page of hits says that there are more, and gets them', async () => {
  const hits = (length: number) => Array.from({ length }, (_, index) => index + 1);
  expect(textOf((await search('a', hits(30))).find('.search [role=status]'))).toBe('30 turns, best first');
  const sidebar = await search('a', hits(31));
  expect(sidebar.all('.hit')).toHaveLength(30);
  expect(sidebar.text).toContain('More than 30 turns match.');
  await sidebar.click('Show More');
  await sidebar.wait(200);
  expect(sidebar.queries('search').at(-1)!.query.ask).toEqual({ query: 'a', limit: 61 });
});
