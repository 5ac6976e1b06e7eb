// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import type { EpisodeRow, ViewState } from '../../src/views';
import { CONCLUSION, FORECAST, HEADER, PREVIEW, rowOf, Sidebar, textOf } from './sidebar';

const TREE = '[role=tree]';
const episode = (from: number, to: number, concluded = true): EpisodeRow => ({
  from,
  to,
  title: `Work from ${from}`,
  concluded,
  tokens: (to - from + 1) * 1_000,
});
const EPISODES = [episode(1, 8), episode(9, 12), episode(13, 14, false)];

async function open(state: Partial<ViewState> = {}, episodes = EPISODES, saved?: Sidebar['saved']) {
  const sidebar = await Sidebar.open(state, episodes.at(-1)!.to, saved);
  await sidebar.receive({ type: 'episodes', start: 0, episodes });
  return sidebar;
}

const rowsOf = (sidebar: Sidebar) =>
  sidebar
    .all('.row[id], [data-cache-mark]')
    .map((row) => row.id || 'cache')
    .join(' ');

async function addTurns(sidebar: Sidebar, from: number, to: number, start: number, episodes: EpisodeRow[]) {
  await sidebar.receive({ type: 'turns', rows: Array.from({ length: to - from + 1 }, (_, n) => rowOf(from + n)) });
  await sidebar.receive({ type: 'episodes', start, episodes });
}

test('concluded episodes are a line each with a size and a bar, and the open one is in full', async () => {
  const sidebar = await open();
  expect(rowsOf(sidebar)).toBe('episode-1 cache episode-9 episode-13 turn-13 turn-14');
  expect(textOf(sidebar.find('#episode-9'))).toMatch(/^Episode: Work from 9 ?4\.0k tokens$/);
  expect(sidebar.find('#episode-9 .line').style.getPropertyValue('--share')).toBe('0.500');
  expect(sidebar.find('#episode-13').getAttribute('aria-description')).toMatch(/^open episode, turns 13–14/);
});

test('an episode opens to its own phases and turns, and the arrows go back up', async () => {
  const sidebar = await open();
  await sidebar.receive({ type: 'phases', start: 0, groups: [{ phase: 'testing', from: 5, to: 14, files: 0 }] });
  await sidebar.press(TREE, 'Home', 'ArrowDown', 'ArrowRight');
  expect(rowsOf(sidebar)).toContain('episode-9 group-9 turn-9 turn-10 turn-11 turn-12 episode-13 turn-13');
  const levels = ['#episode-9', '#group-9', '#turn-9'].map((id) => sidebar.find(id).getAttribute('aria-level'));
  expect(levels).toEqual(['1', '2', '3']);
  await sidebar.press(TREE, 'ArrowDown', 'ArrowDown', 'ArrowLeft', 'ArrowLeft', 'ArrowLeft', 'ArrowLeft');
  expect(sidebar.find(TREE).getAttribute('aria-activedescendant')).toBe('episode-9');
  expect(sidebar.turns()).toEqual([13, 14]);
});

test('a line selects its turns, and a range grows by whole lines', async () => {
  const sidebar = await open({ conclusions: [{ ...CONCLUSION, from: 10, to: 11 }] });
  await sidebar.mouse('#episode-1');
  expect(sidebar.last).toEqual({ type: 'selected', range: { from: 1, to: 8 } });
  await sidebar.press(TREE, 'Shift+ArrowDown');
  expect(sidebar.last).toEqual({ type: 'selected', range: { from: 1, to: 12 } });
  await sidebar.press(TREE, 'Shift+ArrowDown');
  expect(sidebar.last).toEqual({ type: 'selected', range: { from: 1, to: 13 } });
  await sidebar.select({ from: 2, to: 3 });
  expect(sidebar.all('.partly-selected').map(({ id }) => id)).toEqual(['episode-1']);
});

test('an episode that concludes stays open while it is in sight, and folds once it has left', async () => {
  const sidebar = await open();
  await addTurns(sidebar, 15, 16, 2, [episode(13, 14), episode(15, 16, false)]);
  expect(sidebar.turns()).toEqual([13, 14, 15, 16]);
  await addTurns(sidebar, 17, 99, 3, [episode(15, 99, false)]);
  await sidebar.click('3 earlier episodes');
  expect(rowsOf(sidebar)).toContain('episode-13 episode-15 turn-15');
});

test('it stays open for a reader who has scrolled back to it, also when the view is shown again', async () => {
  const sidebar = await open({}, [episode(1, 8), episode(9, 99, false)]);
  await sidebar.jumpTo(50);
  const drawn = sidebar.turns();
  const later = [episode(9, 99), episode(100, 300, false)];
  await addTurns(sidebar, 100, 300, 1, later);
  expect(sidebar.turns()).toEqual(drawn);
  await sidebar.wait(200);
  expect((await open({}, [episode(1, 8), ...later], sidebar.saved)).turns()).toEqual(drawn);
});

test('folding the open episode hides no turn that comes later', async () => {
  const sidebar = await open();
  await sidebar.mouse('#episode-13 .twistie', 'click');
  await addTurns(sidebar, 15, 15, 2, [episode(13, 15, false)]);
  expect(sidebar.turns()).toEqual([15]);
});

test('a split or a join hides no turn that was in sight', async () => {
  const sidebar = await open();
  await sidebar.mouse('#episode-9 .twistie', 'click');
  await sidebar.receive({ type: 'episodes', start: 1, episodes: [episode(9, 10), episode(11, 12), EPISODES[2]!] });
  expect(sidebar.turns()).toEqual([9, 10, 11, 12, 13, 14]);
  await sidebar.receive({ type: 'episodes', start: 0, episodes: [episode(1, 14, false)] });
  expect(sidebar.turns()).toHaveLength(14);
});

test.each([
  ['inside one', 3, 6, 'episode-1 conclusion-7 episode-9'],
  ['at the start of one', 1, 6, 'episode-1 conclusion-7 episode-9'],
  ['over exactly one', 1, 8, 'conclusion-7 episode-9'],
  ['over two', 1, 12, 'conclusion-7 episode-13'],
  ['across a boundary', 6, 10, 'episode-1 conclusion-7 episode-9'],
])('a conclusion %s stays in sight', async (_, from, to, rows) => {
  const header = { ...HEADER, cache: { cachedThrough: -1, cachedTokens: 0 } };
  const sidebar = await open({ header, conclusions: [{ ...CONCLUSION, from, to }] });
  expect(rowsOf(sidebar).startsWith(rows)).toBe(true);
  expect(sidebar.turns()).toEqual([13, 14]);
});

test('a line that a conclusion cuts selects only what is left of it', async () => {
  const sidebar = await open({ conclusions: [{ ...CONCLUSION, from: 6, to: 10 }] });
  await sidebar.mouse('#episode-9');
  expect(sidebar.last).toEqual({ type: 'selected', range: { from: 11, to: 12 } });
});

test('a trim is named as one', async () => {
  const sidebar = await open({ conclusions: [{ ...CONCLUSION, trim: true }] });
  expect(textOf(sidebar.find('[data-conclusion].trim'))).toMatch(/^Trim:.*Turns 3–6 trimmed/);
  expect(sidebar.text).not.toContain('squashed');
});

test('pins, proposals and suggestions stand under the line that hides their turns', async () => {
  const mark = { from: 2, to: 8, reason: 'exploration complete', action: 'squash', trigger: 'explored' } as never;
  const sidebar = await open({
    pins: [{ id: 1, turn: 1 }],
    proposals: [{ id: 3, from: 2, to: 5, author: 'agent', until: 'review', title: 'Not cookies.' }],
    advice: { mode: 'suggest', marks: [mark] },
  });
  expect(textOf(sidebar.find('[data-slot="1"]'))).toMatch(/Turn 1 is pinned.*exploration complete.*Not cookies/);
  await sidebar.click('Turn 1 is pinned');
  expect(sidebar.turns()).toContain(1);
});

test('a cache that ends inside a folded episode names its turn, above that line', async () => {
  const sidebar = await open({ header: { ...HEADER, cache: { ...HEADER.cache, cachedThrough: 10 } } });
  expect(rowsOf(sidebar)).toContain('episode-1 cache episode-9');
  expect(textOf(sidebar.find('[data-cache-mark]'))).toBe('cache holds to turn 10');
  expect(sidebar.all('[data-episode]').map((row) => row.dataset.cache)).toEqual(['cached', 'unwritten', 'unwritten']);
});

test('the cache is not said to hold under rows that a selection or a preview takes out of it', async () => {
  const sidebar = await Sidebar.open();
  const range = { from: 3, to: 6 };
  await sidebar.select(range);
  await sidebar.answer('selection', { range, rangeTokens: 9, conclusionTokens: 1, forecast: FORECAST });
  expect(textOf(sidebar.find('[data-cache-mark]'))).toBe('without this squash, cached to here');
  await sidebar.patch({ preview: PREVIEW });
  expect(sidebar.text).not.toContain('cache holds');
  await sidebar.patch({ preview: null });
  expect(sidebar.text).toContain('cache holds to here');
});

test('rows tell the native menu where a split or a join is possible', async () => {
  const sidebar = await open();
  const menuOf = (id: string) => JSON.parse(sidebar.find(id).dataset.vscodeContext!);
  expect(['#episode-1', '#episode-9'].map((id) => menuOf(id).joinable)).toEqual([false, true]);
  expect(['#turn-13', '#turn-14'].map((id) => menuOf(id).splittable)).toEqual([false, true]);
});

test.each([
  ['transcript', 9],
  ['agent', 300],
] as const)('a long open episode of the source %s opens at turn %i', async (source, turn) => {
  const sidebar = new Sidebar();
  await sidebar.reset({ header: { ...HEADER, source } }, 300);
  await sidebar.receive({ type: 'episodes', start: 0, episodes: [episode(1, 8), episode(9, 300, false)] });
  await sidebar.receive({ type: 'turns', rows: Array.from({ length: 300 }, (_, index) => rowOf(index + 1)) });
  expect(sidebar.turns()).toContain(turn);
});
