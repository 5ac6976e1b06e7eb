// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import { BODY, CONCLUSION, FORECAST, PREVIEW, Sidebar, textOf } from './sidebar';

const SUMMARY = '[aria-label=Summary]';
const summaryOf = (sidebar: Sidebar) => sidebar.find<HTMLTextAreaElement>(SUMMARY).value;

test('the preview takes the place of its range and the focus, and gives both back', async () => {
  const sidebar = await Sidebar.open({ conclusions: [CONCLUSION] });
  await sidebar.patch({ preview: { ...PREVIEW, from: 2, to: 8 } });
  expect(sidebar.turns()).toEqual([1, 9, 10]);
  expect(sidebar.all('[data-conclusion]')).toEqual([]);
  expect(document.activeElement).toBe(sidebar.find(SUMMARY));
  await sidebar.press(SUMMARY, 'Escape');
  expect(sidebar.last).toEqual({ type: 'cancelPreview' });
  await sidebar.patch({ preview: null });
  expect(sidebar.turns()).toEqual([1, 2, 7, 8, 9, 10]);
  expect(document.activeElement).toBe(sidebar.find('[role=tree]'));
});

test('a slow echo never overwrites typing, but a new summary from the host does', async () => {
  const sidebar = await Sidebar.open({ preview: PREVIEW });
  await sidebar.type(SUMMARY, 'Mine, longer');
  expect(sidebar.last).toEqual({ type: 'editSummary', summary: 'Mine, longer' });
  await sidebar.patch({ preview: { ...PREVIEW, author: 'user', summary: 'Mine' } });
  expect(summaryOf(sidebar)).toBe('Mine, longer');
  await sidebar.click('Use Digest');
  await sidebar.patch({ preview: { ...PREVIEW, summaryVersion: 2 } });
  expect(summaryOf(sidebar)).toBe(PREVIEW.summary);
});

test('Claude’s summary is priced first, steered and streamed, and stopping it keeps the old text', async () => {
  const sidebar = await Sidebar.open({ preview: { ...PREVIEW, focus: 'the race' } });
  await sidebar.click('Write with Claude · ~$0.020');
  await sidebar.patch({ preview: { ...PREVIEW, writing: true } });
  await sidebar.receive({ type: 'stream', channel: 'summary', text: 'So far' });
  expect(summaryOf(sidebar)).toBe('So far');
  await sidebar.click('Apply');
  await sidebar.click('Stop Writing');
  expect(sidebar.posted).toEqual([{ type: 'writeSummary', steer: 'the race' }, { type: 'stopSummary' }]);
  await sidebar.patch({ preview: PREVIEW });
  expect(summaryOf(sidebar)).toBe(PREVIEW.summary);
});

test('without a key, the prompt can be copied instead', async () => {
  const sidebar = await Sidebar.open({ preview: PREVIEW, hasKey: false });
  expect(sidebar.text).not.toContain('Write with Claude');
  await sidebar.click('Copy Summary Prompt');
  expect(sidebar.last).toEqual({ type: 'command', command: 'copySummaryPrompt' });
});

test('a loss shows its turn and is kept with one click, and invented names are flagged', async () => {
  const sidebar = await Sidebar.open({ preview: { ...PREVIEW, loss: { ...PREVIEW.loss, invented: ['tokenVault'] } } });
  expect(sidebar.text).toContain('nowhere in the conversation: tokenVault');
  await sidebar.click('Show turn 4');
  await sidebar.answer('turn', { ...BODY, text: 'It uses refreshToken.' });
  expect(sidebar.text).toContain('It uses refreshToken.');
  await sidebar.click('Keep refreshToken');
  expect(sidebar.last).toEqual({ type: 'keep', text: 'refreshToken', keep: true });
});

test('each renewal has its own figures', async () => {
  const [renewal] = FORECAST.renewals;
  const renewals = [
    { ...renewal!, renewal: 'stayWarm' as const },
    { ...renewal!, dollars: 0.61, paybackRequests: undefined },
  ];
  const sidebar = await Sidebar.open({ preview: { ...PREVIEW, forecast: { ...FORECAST, renewals } } });
  const table = sidebar.all('tr').map((row) => [...row.children].map(textOf));
  expect(table).toContainEqual(['If old entries', 'stay warm', 'expire']);
  expect(table).toContainEqual(['Next request', '~$0.12', '~$0.61']);
  expect(table).toContainEqual(['Requests to pay back', '4', 'never']);
  expect(sidebar.text).toContain('Pays back in 4 requests at best');
});

test('an unknown price is shown as unknown everywhere', async () => {
  const renewals = [{ ...FORECAST.renewals[0]!, dollars: undefined, paybackRequests: undefined }];
  const forecast = { ...FORECAST, unchangedDollars: undefined, savingDollars: undefined, renewals };
  const sidebar = await Sidebar.open({ preview: { ...PREVIEW, forecast, summarizerDollars: undefined } });
  expect(textOf(sidebar.find('.preview')) + textOf(sidebar.find('.preview-bar'))).not.toMatch(/\$|never|NaN/);
  expect(sidebar.text).toContain('Write with Claude · price unknown');
});

test('it applies now or when free, and not while it has a problem', async () => {
  const sidebar = await Sidebar.open({ preview: { ...PREVIEW, problem: 'The summary is empty.' } });
  await sidebar.press(SUMMARY, 'Ctrl+Enter');
  await sidebar.click('Apply');
  await sidebar.patch({ preview: PREVIEW });
  await sidebar.press(SUMMARY, 'Ctrl+Enter');
  await sidebar.click('Apply When Free');
  expect(sidebar.posted).toEqual([
    { type: 'apply', when: 'now' },
    { type: 'apply', when: 'cold' },
  ]);
});

test('a handoff says where it goes, and cannot be queued', async () => {
  const sidebar = await Sidebar.open({ preview: { ...PREVIEW, action: 'handoff' } });
  expect(sidebar.text).toContain('HANDOFF.md');
  expect(sidebar.all('.preview-bar vscode-button').map(textOf)).toEqual(['Hand Off', 'Cancel']);
});
