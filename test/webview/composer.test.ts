// @vitest-environment happy-dom
import { expect, onTestFinished, test, vi } from 'vitest';
import { HEADER, Sidebar, textOf } from './sidebar';

const FIELD = '[aria-label=Message]';
const draftOf = (sidebar: Sidebar) => sidebar.find<HTMLTextAreaElement>(FIELD).value;

async function paste(sidebar: Sidebar, file: File, side = 100) {
  vi.stubGlobal('createImageBitmap', async () => ({ width: side, height: 1, close() {} }));
  onTestFinished(() => void vi.unstubAllGlobals());
  const event = Object.assign(new Event('paste'), { clipboardData: { files: [file], types: ['Files'] } });
  await sidebar.fire(sidebar.find(FIELD), event);
}

test('a draft survives the page, Shift+Enter does not send it, and Enter does', async () => {
  const first = await Sidebar.open();
  await first.type(FIELD, 'Fix it');
  const sidebar = await Sidebar.open({}, 10, first.saved);
  await sidebar.press(FIELD, 'Shift+Enter', 'Enter', 'Enter');
  expect(sidebar.posted).toEqual([{ type: 'send', text: 'Fix it', images: [] }]);
  expect(sidebar.saved!.draft).toBe('');
});

test('a draft waits in its own conversation, and goes along only into one that it has just started', async () => {
  const first = await Sidebar.open();
  await first.type(FIELD, 'For one');
  await first.reset({ header: null }, 0);
  expect(draftOf(first)).toBe('');
  await first.type(FIELD, 'Typed on');
  await first.reset({}, 0, 'two');
  expect(draftOf(first)).toBe('Typed on');
  await first.reset({ header: { ...HEADER, isSubagent: true } }, 3, 'of two');
  await first.receive({ type: 'insert', text: '@a.ts' });

  const sidebar = await Sidebar.open({}, 10, first.saved);
  expect(draftOf(sidebar)).toBe('For one');
  await sidebar.reset({}, 2, 'two');
  expect(draftOf(sidebar)).toBe('Typed on @a.ts');
});

test('without a key a prompt is kept, while a command still goes', async () => {
  const sidebar = await Sidebar.open({ hasKey: false });
  await sidebar.type(FIELD, 'Fix it');
  await sidebar.press(FIELD, 'Enter');
  expect(draftOf(sidebar)).toBe('Fix it');
  expect(textOf(sidebar.find('[role=alert]'))).toContain('Set API Key');
  await sidebar.type(FIELD, '/clear');
  await sidebar.press(FIELD, 'Enter');
  expect(sidebar.posted).toEqual([{ type: 'send', text: '/clear', images: [] }]);
});

test('commands and mentions complete', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.type(FIELD, '/c');
  await sidebar.press(FIELD, 'ArrowDown', 'Enter');
  expect(draftOf(sidebar)).toBe('/clear ');

  await sidebar.type(FIELD, 'mail a@b');
  await sidebar.type(FIELD, 'Read @au');
  expect(sidebar.queries('mentions').map(({ query }) => query.ask)).toEqual([{ query: 'au' }]);
  await sidebar.answer('mentions', [{ text: 'src/auth.ts', kind: 'file' }]);
  await sidebar.press(FIELD, 'Tab');
  expect(draftOf(sidebar)).toBe('Read @src/auth.ts ');
});

test('skills complete after a slash, by their start or a part, and /mcp lists the servers', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.type(FIELD, '/re');
  const names = ['clear', 'git:release', 'review-pr', 'prepare'];
  await sidebar.answer(
    'skills',
    names.map((name) => ({ name, description: `<b>${name}`, hint: '' })),
  );
  expect([...document.querySelectorAll('#completions li')].map((row) => row.textContent)).toEqual([
    '/review-pr<b>review-pr',
    '/git:release<b>git:release',
  ]);
  await sidebar.type(FIELD, '/review-');
  await sidebar.press(FIELD, 'Tab');
  expect(draftOf(sidebar)).toBe('/review-pr ');
  await sidebar.type(FIELD, '/mcp');
  await sidebar.press(FIELD, 'Enter');
  expect(sidebar.posted.at(-1)).toEqual({ type: 'command', command: 'mcpServers' });
});

test('text from the editor joins the draft and takes the focus', async () => {
  const sidebar = await Sidebar.open({}, 10, { draft: 'Explain' });
  await sidebar.receive({ type: 'insert', text: '@a.ts:3-9 ' });
  expect(draftOf(sidebar)).toBe('Explain @a.ts:3-9 ');
  expect(document.activeElement).toBe(sidebar.find(FIELD));
});

test('the focus stays in the composer when the first prompt starts a conversation', async () => {
  const sidebar = await Sidebar.open({ header: null }, 0);
  sidebar.find(FIELD).focus();
  await sidebar.reset({}, 1, 'new');
  expect(document.activeElement).toBe(sidebar.find(FIELD));
});

test('while the agent runs, it can be stopped and a queued message removed', async () => {
  const sidebar = await Sidebar.open({ activity: { state: 'working' }, queued: ['Then test it'] });
  await sidebar.click('Remove Queued Message');
  await sidebar.click('Stop');
  expect(sidebar.posted).toEqual([
    { type: 'unqueue', index: 0 },
    { type: 'command', command: 'stop' },
  ]);
});

test('a pasted image is sent', async () => {
  const sidebar = await Sidebar.open();
  await paste(sidebar, new File(['abc'], 'a.png', { type: 'image/png' }));
  await vi.waitFor(() => sidebar.find('.attachment'));
  await sidebar.press(FIELD, 'Enter');
  const source = { type: 'base64', media_type: 'image/png', data: 'YWJj' };
  expect(sidebar.last).toEqual({ type: 'send', text: '', images: [{ type: 'image', source }] });
});

test.each([
  ['image/svg+xml', 3, 100, 'is not a PNG'],
  ['image/png', 7_500_001, 100, 'is over 7.5 MB'],
  ['image/png', 3, 8_001, 'is over 8,000 pixels'],
])('a pasted %s of %i bytes and %i pixels %s', async (type, bytes, side, problem) => {
  const sidebar = await Sidebar.open();
  await paste(sidebar, new File([new Uint8Array(bytes)], 'a', { type }), side);
  expect(textOf(sidebar.find('[role=alert]'))).toContain(problem);
  expect(sidebar.all('.attachment')).toEqual([]);
});

test('a transcript has no composer, but two ways to go on', async () => {
  const sidebar = await Sidebar.open({ header: { ...HEADER, source: 'transcript' } });
  expect(sidebar.all(FIELD)).toEqual([]);
  await sidebar.click('Resume in Claude Code');
  await sidebar.click('Continue Here');
  expect(sidebar.posted).toMatchObject([{ command: 'resumeInClaudeCode' }, { command: 'continueHere' }]);
});
