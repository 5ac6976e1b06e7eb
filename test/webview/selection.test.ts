// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import { CONCLUSION, FORECAST, HEADER, PREVIEW, Sidebar } from './sidebar';

const TREE = '[role=tree]';
const SELECTED = '[aria-selected=true]';
const priced = (from: number, to: number) => ({
  range: { from, to },
  rangeTokens: 48_000,
  conclusionTokens: 2_000,
  forecast: FORECAST,
});

test('click and Shift+click select a range, with its price and where the cache would break', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.mouse('[data-turn="6"]');
  await sidebar.mouse('[data-turn="3"]', 'mousedown', { shiftKey: true });
  expect(sidebar.last).toEqual({ type: 'selected', range: { from: 3, to: 6 } });
  await sidebar.answer('selection', priced(3, 6));
  expect(sidebar.turns(SELECTED)).toEqual([3, 4, 5, 6]);
  expect(sidebar.text).toMatch(/48k → ~2\.0k.*Pays back in 4 requests.*Next request ~\$0\.12 instead of ~\$0\.060/);
  expect(sidebar.all('[data-slot="1"] [data-break-mark]')).toHaveLength(1);
  expect(sidebar.turns('[data-cache=cached]')).toEqual([1]);
  await sidebar.click('Preview Squash');
  expect(sidebar.last).toEqual({ type: 'preview', range: { from: 3, to: 6 } });
});

test('a range after the cached prefix marks no break', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.select({ from: 9, to: 10 });
  const renewals = [{ ...FORECAST.renewals[0]!, cachedThrough: HEADER.cache.cachedThrough }];
  await sidebar.answer('selection', { ...priced(9, 10), forecast: { ...FORECAST, renewals } });
  expect(sidebar.text).toContain('Pays back');
  expect(sidebar.all('[data-break-mark]')).toEqual([]);
});

test('dragging selects until the button comes up', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.mouse('[data-turn="2"]');
  await sidebar.mouse('[data-turn="4"]', 'mousemove', { buttons: 1, movementY: 9 });
  await sidebar.mouse('[data-turn="7"]', 'mousemove', { buttons: 0, movementY: 9 });
  expect(sidebar.turns(SELECTED)).toEqual([2, 3, 4]);
});

test('the keyboard takes a conclusion whole, steps over headings, previews and clears', async () => {
  const sidebar = await Sidebar.open({ conclusions: [CONCLUSION] });
  await sidebar.receive({ type: 'phases', start: 0, groups: [{ phase: 'testing', from: 7, to: 10, files: 0 }] });
  await sidebar.press(TREE, 'Home', 'ArrowDown', 'Shift+ArrowDown');
  expect(sidebar.last).toEqual({ type: 'selected', range: { from: 2, to: 6 } });
  await sidebar.press(TREE, 'Shift+ArrowDown', 'Enter');
  expect(sidebar.last).toEqual({ type: 'preview', range: { from: 2, to: 7 } });
  await sidebar.press(TREE, 'Escape');
  expect(sidebar.last).toEqual({ type: 'selected', range: null });
  await sidebar.press(TREE, 'ArrowLeft', ' ');
  expect(sidebar.turns(SELECTED)).toEqual([7, 8, 9, 10]);
});

test('a late answer about an earlier range is dropped, and a snapped range is shown', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.press(TREE, 'Shift+ArrowUp', 'Shift+ArrowUp');
  await sidebar.answer('selection', priced(8, 9));
  await sidebar.answer('selection', priced(9, 10), 0);
  expect(sidebar.turns(SELECTED)).toEqual([8, 9]);
});

test('a refused range says why and cannot be previewed', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.select({ from: 10, to: 10 });
  await sidebar.answer('selection', { range: { from: 10, to: 10 }, problem: 'Turn 10 has no reply yet.' });
  await sidebar.click('Preview Squash');
  expect(sidebar.text).toContain('Turn 10 has no reply yet.');
  expect(sidebar.posted.map(({ type }) => type)).not.toContain('preview');
});

test('the forecast is asked for again when the context changes or the cache expires', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.mouse('[data-turn="2"]');
  await sidebar.patch({ header: { ...HEADER, contextTokens: 300_000 } });
  await sidebar.wait(240_000);
  expect(sidebar.queries('selection')).toHaveLength(3);
});

test('the position and selection come back with their conversation, and with no other', async () => {
  const saved = { conversation: 'one', position: { slot: 200, below: 0 }, selection: { from: 201, to: 202 } };
  const sidebar = await Sidebar.open({}, 1_000, saved);
  expect(sidebar.turns(SELECTED)).toEqual([201, 202]);
  await sidebar.reset({}, 1_000, 'two');
  expect(sidebar.all(SELECTED)).toEqual([]);
  expect(sidebar.all('[data-slot="1000"]')).toHaveLength(1);
});

test('a click on the text of a prompt selects it, but a drag that marks text does not', async () => {
  const sidebar = await Sidebar.open();
  getSelection()!.selectAllChildren(sidebar.find('.prose .plain'));
  await sidebar.mouse('.prose .plain', 'click');
  expect(sidebar.turns(SELECTED)).toEqual([]);
  getSelection()!.removeAllRanges();
  await sidebar.mouse('.prose .plain', 'click');
  expect(sidebar.turns(SELECTED)).toEqual([1]);
});

test('a clear ends the selection, also one made while the view was hidden', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.select({ from: 3, to: 6 });
  const { saved } = sidebar;
  await sidebar.patch({ clearedThrough: 10 });
  for (const each of [sidebar, await Sidebar.open({ clearedThrough: 10 }, 10, saved)]) {
    expect(each.all('[aria-label=Selection]')).toEqual([]);
    expect(each.last).toEqual({ type: 'selected', range: null });
  }
});

test.each([TREE, '[aria-label=Message]', '.gauges', '.dock'])('Escape and Ctrl+Enter work from %s', async (place) => {
  const sidebar = await Sidebar.open();
  await sidebar.type('[aria-label=Message]', 'Not to be sent');
  await sidebar.select({ from: 3, to: 6 });
  await sidebar.press(place, 'Escape');
  expect(sidebar.last).toEqual({ type: 'selected', range: null });
  await sidebar.patch({ preview: PREVIEW });
  sidebar.posted.length = 0;
  await sidebar.press(place, 'Ctrl+Enter', 'Escape');
  expect(sidebar.posted).toEqual([{ type: 'apply', when: 'now' }, { type: 'cancelPreview' }]);
});
