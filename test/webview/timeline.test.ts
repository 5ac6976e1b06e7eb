// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import { BODY, CONCLUSION, FORECAST, HEADER, rowOf, Sidebar, textOf } from './sidebar';

const TREE = '[role=tree]';
const GROUP = { phase: 'debugging', from: 2, to: 9, files: 3 } as const;

test('the newest page is drawn at once, and older rows fill their gaps', async () => {
  const sidebar = new Sidebar();
  await sidebar.reset({}, 6);
  await sidebar.receive({ type: 'turns', rows: [5, 6].map(rowOf) });
  expect(sidebar.turns()).toEqual([5, 6]);
  expect(sidebar.all('.gap')).toHaveLength(4);
  await sidebar.receive({ type: 'turns', rows: [1, 2, 3, 4].map(rowOf) });
  expect(sidebar.turns()).toEqual([1, 2, 3, 4, 5, 6]);
});

test('of 10,000 turns only a screenful is drawn; it follows the end, but not once the user has left it', async () => {
  const sidebar = await Sidebar.open({}, 10_000);
  await sidebar.receive({ type: 'turns', rows: [rowOf(10_001)] });
  expect(sidebar.turns().at(-1)).toBe(10_001);
  expect(sidebar.turns().length).toBeLessThan(70);

  await sidebar.jumpTo(5_000);
  const drawn = sidebar.turns();
  expect(drawn).toContain(5_000);
  await sidebar.receive({ type: 'turns', rows: [rowOf(10_002)] });
  expect(sidebar.turns()).toEqual(drawn);
  await sidebar.click('Scroll to the End');
  expect(sidebar.turns().at(-1)).toBe(10_002);
});

test('the rail and the countdown follow the cache until it expires', async () => {
  const sidebar = await Sidebar.open();
  expect(sidebar.text).toContain('cached 3:52');
  expect(sidebar.turns('[data-cache=unwritten]')).toEqual([9, 10]);
  expect(textOf(sidebar.find('[data-slot="8"] [data-cache-mark]'))).toBe('cache holds to here');
  expect(sidebar.text).not.toContain('Cache is cold');

  await sidebar.wait(232_000);
  expect(sidebar.turns('[data-cache=expired]')).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  expect(sidebar.text).toContain('Cache is cold. Send: ~$0.80');
});

test('an estimate differs from a measurement, and an unknown cost is not zero', async () => {
  const sidebar = await Sidebar.open({ header: { ...HEADER, dollars: undefined } });
  await sidebar.receive({ type: 'turns', rows: [{ ...rowOf(3), estimated: true }] });
  expect(textOf(sidebar.find('[data-turn="2"] .tokens'))).toBe('1.0k tokens');
  expect(textOf(sidebar.find('[data-turn="3"] .tokens'))).toBe('~1.0k tokens');
  expect(sidebar.text).toContain('cost unknown');
});

test('a tool turn opens in place, and is fetched again when its result arrives', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.mouse('[data-turn="4"] .twistie', 'click');
  await sidebar.answer('turn', { ...BODY, calls: [{ tool: 'read', input: 'file4.ts', path: 'file4.ts' }] });
  await sidebar.receive({ type: 'turns', rows: [rowOf(4)] });
  const call = { tool: 'read', input: 'file4.ts', path: 'file4.ts', output: '\u001b[31mred\u001b[0m' };
  await sidebar.answer('turn', { ...BODY, calls: [call] });
  expect(sidebar.queries('turn').map(({ query }) => query.ask)).toEqual([{ n: 4 }, { n: 4 }]);
  expect(sidebar.find('[aria-label="Output of read"]').textContent).toBe('red');
  await sidebar.click('Open file4.ts');
  expect(sidebar.last).toEqual({ type: 'openFile', path: 'file4.ts' });
});

test('a body that cannot be read says why', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.press(TREE, 'Enter');
  await sidebar.receive({ type: 'answer', id: sidebar.queries('turn')[0]!.id, error: 'The log is damaged.' });
  expect(textOf(sidebar.find('[role=alert]'))).toBe('The log is damaged.');
});

test('a long answer shows its opening, then the rest on demand', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.receive({ type: 'turns', rows: [{ n: 9, kind: 'reply', title: 'It raced…', more: true, tokens: 9 }] });
  await sidebar.wait(50);
  await sidebar.answer('turn', { ...BODY, text: `${'It raced again. '.repeat(60)}The end.` });
  expect(sidebar.text).toContain('It raced again.');
  expect(sidebar.text).not.toContain('The end.');
  await sidebar.click('Show more');
  expect(sidebar.text).toContain('The end.');
});

test('a streamed answer stays whole when it becomes a turn', async () => {
  const sidebar = await Sidebar.open({ activity: { state: 'working' } });
  for (const text of ['It raced', ' twice.']) await sidebar.receive({ type: 'stream', channel: 'reply', text });
  expect(textOf(sidebar.find('.live'))).toBe('It raced twice.');
  await sidebar.receive({ type: 'streamEnd', channel: 'reply' });
  await sidebar.receive({ type: 'turns', rows: [{ n: 11, kind: 'reply', title: 'It ra…', more: true, tokens: 9 }] });
  expect(sidebar.all('.live')).toEqual([]);
  expect(textOf(sidebar.find('[data-turn="11"]'))).toContain('It raced twice.');
});

test('a collapsed group hides its turns, but never one that comes later', async () => {
  const sidebar = await Sidebar.open({}, 9);
  await sidebar.receive({ type: 'phases', start: 0, groups: [GROUP] });
  expect(textOf(sidebar.find('[data-group]'))).toMatch(/Debugging ?2–9 · 3 files ?8\.0k/);
  await sidebar.mouse('[data-group] .twistie', 'click');
  await sidebar.receive({ type: 'turns', rows: [rowOf(10)] });
  await sidebar.receive({ type: 'phases', start: 0, groups: [{ ...GROUP, to: 10 }] });
  expect(sidebar.turns()).toEqual([1, 10]);
});

test('a conclusion replaces its turns, cuts the group around it, and opens to the originals', async () => {
  const sidebar = await Sidebar.open({ conclusions: [{ ...CONCLUSION, stale: ['auth.ts'] }] });
  await sidebar.receive({ type: 'phases', start: 0, groups: [GROUP] });
  expect(sidebar.turns()).toEqual([1, 2, 7, 8, 9, 10]);
  expect(sidebar.all('[data-group]').map((row) => row.dataset.group)).toEqual(['7']);
  expect(sidebar.text).toContain('Stale: 1 file changed');

  await sidebar.mouse('[data-conclusion="7"]');
  const loss = { missing: [], omitted: 0, invented: [] };
  await sidebar.answer('conclusion', {
    summary: 'All of it.',
    prompts: [],
    ledger: '',
    original: { loss, restore: FORECAST },
  });
  expect(sidebar.turns('[data-cache=out]')).toEqual([3, 4, 5, 6]);
  await sidebar.click('Edit');
  expect(sidebar.last).toEqual({ type: 'preview', range: { from: 3, to: 6 } });
  await sidebar.click('Restore · ~$0.12');
  expect(sidebar.last).toEqual({ type: 'restore', id: 7 });
});

test('revealing a cleared turn opens the clearing', async () => {
  const sidebar = await Sidebar.open({ clearedThrough: 8 });
  expect(sidebar.turns()).toEqual([9, 10]);
  await sidebar.jumpTo(4);
  expect(sidebar.find(TREE).getAttribute('aria-activedescendant')).toBe('turn-4');
  expect(sidebar.turns('[data-cache=out]')).toHaveLength(8);
});

test('pins stay in sight through a squash, and rows tell the native menu what they are', async () => {
  const pins = [
    { id: 1, turn: 2 },
    { id: 2, turn: 4, text: 'Never log a token.' },
  ];
  const sidebar = await Sidebar.open({ pins, conclusions: [CONCLUSION] });
  expect(JSON.parse(sidebar.find('[data-turn="2"]').dataset.vscodeContext!)).toEqual({
    webviewSection: 'turn',
    turn: 2,
    pinned: true,
    squashed: false,
    splittable: true,
    preventDefaultContextMenuItems: true,
  });
  expect(sidebar.text).toContain('Never log a token.');
  await sidebar.click('Unpin');
  await sidebar.press(TREE, 'Home', 'p', 'ArrowDown', 'p');
  expect(sidebar.posted).toEqual([
    { type: 'unpin', id: 2 },
    { type: 'pin', turn: 1 },
    { type: 'unpin', id: 1 },
  ]);
});

test('a miss names its cause, and a proposal can be reviewed', async () => {
  const proposals = [{ id: 3, from: 2, to: 5, author: 'agent', until: 'review', title: 'Not cookies.' } as const];
  const sidebar = await Sidebar.open({ proposals });
  await sidebar.receive({ type: 'turns', rows: [{ ...rowOf(9), miss: { cause: 'model', tokens: 9, dollars: 0.3 } }] });
  expect(textOf(sidebar.find('.miss'))).toMatch(/Cache miss · model changed ?\$0\.30/);
  await sidebar.receive({ type: 'turns', rows: [{ ...rowOf(9), miss: { cause: 'squash', tokens: 9, dollars: 0.3 } }] });
  expect(textOf(sidebar.find('.miss'))).toContain('Cache miss · context changed');
  await sidebar.click('Review');
  expect(sidebar.last).toEqual({ type: 'reviewProposal', id: 3 });
});
