// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import { FORECAST, HEADER, Sidebar, textOf } from './sidebar';

const SUGGESTION = { from: 2, to: 9, trigger: 'resolved', reason: 'bug resolved' } as const;
const asking = (subject: string) =>
  ({ state: 'asking', approval: { id: 'a', tool: 'bash', subject, always: ['npm test'] } }) as const;

test('an approval is given once, always, or denied with a reason', async () => {
  const sidebar = await Sidebar.open({ activity: asking('npm test') });
  await sidebar.click('Allow');
  await sidebar.click('Always allow npm test');
  await sidebar.type('.approval vscode-text-field', 'Too slow');
  await sidebar.click('Deny');
  expect(sidebar.posted).toEqual(
    [{ allow: true }, { allow: true, always: true }, { allow: false, reason: 'Too slow' }].map((decision) => ({
      type: 'decide',
      id: 'a',
      decision,
    })),
  );
});

test('the second click of a double click approves nothing', async () => {
  const sidebar = await Sidebar.open({ activity: asking('npm test') });
  await sidebar.mouse('.approval vscode-button', 'click', { detail: 2 });
  expect(sidebar.posted).toEqual([]);
});

test('the whole command is shown, with the characters that could hide part of it', async () => {
  const long = `echo ${'a'.repeat(5_000)}\nls`;
  const sidebar = await Sidebar.open({ activity: asking(`${long}\r\u202e`) });
  expect(sidebar.find('.approval pre').textContent).toBe(`${long}\\u{d}\\u{202e}`);
  expect(sidebar.text).toContain('2 lines');
});

test('a retry counts down, and a command’s output shows its end', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.patch({ activity: { state: 'retrying', cause: 'Overloaded.', until: Date.now() + 8_000, attempt: 2 } });
  await sidebar.wait(3_000);
  expect(sidebar.text).toContain('Overloaded. Retrying in 0:05 (attempt 2).');
  await sidebar.receive({ type: 'stream', channel: 'output', text: `first\n${'line\n'.repeat(20)}10%\r90%` });
  expect(sidebar.find('.output').textContent).toBe(`${'line\n'.repeat(9)}90%`);
});

test.each([
  ['squash', 'Preview Squash', { type: 'preview', range: { from: 2, to: 9 } }],
  ['clear', 'Clear', { type: 'clear', through: 9 }],
  ['handoff', 'Hand Off', { type: 'command', command: 'handoff' }],
  ['squash', 'Dismiss Suggestion', { type: 'dismissSuggestion', range: { from: 2, to: 9 } }],
  ['squash', 'Make Automatic', { type: 'setAdvisorMode', mode: 'automatic' }],
] as const)('a suggestion to %s offers %s', async (action, label, message) => {
  const sidebar = await Sidebar.open({ advice: { mode: 'suggest', suggestion: { ...SUGGESTION, action }, marks: [] } });
  await sidebar.answer('quote', {
    range: { from: 2, to: 9 },
    rangeTokens: 48_000,
    conclusionTokens: 2_000,
    forecast: FORECAST,
  });
  expect(textOf(sidebar.find('.suggestion'))).toMatch(/Turns 2–9: bug resolved ?Frees ~46k, pays back in 4 requests/);
  await sidebar.click(label);
  expect(sidebar.last).toEqual(message);
});

test.each([
  [false, 9, 'Automatic mode squashes them before the next request, unless you dismiss this.'],
  [true, 5, 'Wait if you mean to go on with this work. Automatic mode squashes turns 2–5 before the next request.'],
])('a suggestion says what automatic mode is about to do (%#)', async (isGuess, to, sentence) => {
  const suggestion = { ...SUGGESTION, action: 'squash', isGuess } as const;
  const sidebar = await Sidebar.open({ advice: { mode: 'automatic', suggestion, due: { from: 2, to }, marks: [] } });
  expect(sidebar.text).toContain(sentence);
});

test.each([
  [2, true],
  [6, false],
])('a suggestion to clear names the earlier turns that go too (%#)', async (clearedThrough, isNamed) => {
  const suggestion = { ...SUGGESTION, from: 7, action: 'clear' } as const;
  const sidebar = await Sidebar.open({ clearedThrough, advice: { mode: 'suggest', suggestion, marks: [] } });
  expect(/Clear also takes (.*?) out/.exec(sidebar.text)?.[1]).toBe(isNamed ? 'turns 3–6' : undefined);
});

test('with no suggestion it says why, and a quiet mark selects its range', async () => {
  const marks = [{ ...SUGGESTION, action: 'squash' as const }];
  const sidebar = await Sidebar.open({ advice: { mode: 'suggest', holding: 'A test still fails.', marks } });
  expect(sidebar.text).toContain('A test still fails.');
  await sidebar.click('2–9 · bug resolved');
  expect(sidebar.last).toEqual({ type: 'selected', range: { from: 2, to: 9 } });
});

test('Undo shows its price first, and a notice offers its next step', async () => {
  const sidebar = await Sidebar.open({
    header: { ...HEADER, undo: { label: 'squash of turns 4–9', forecast: FORECAST } },
    notice: { level: 'error', text: 'The API is down.', actions: [{ label: 'Retry', command: 'retry' }] },
  });
  expect(sidebar.text).toMatch(/Undo squash of turns 4–9 ?~\$0\.12/);
  await sidebar.click('Undo');
  await sidebar.click('Retry');
  expect(sidebar.posted).toMatchObject([{ command: 'undo' }, { command: 'retry' }]);
});

test("an approval shows the agent's words, and passes a typed reason on for Reject Edit", async () => {
  const approval = {
    id: 'a',
    tool: 'edit',
    subject: 'a.ts',
    change: { path: 'a.ts' },
    remark: 'This loses the audit trail.',
  };
  const sidebar = await Sidebar.open({ activity: { state: 'asking', approval } });
  expect(textOf(sidebar.find('.approval'))).toContain('This loses the audit trail.');
  await sidebar.type('.approval vscode-text-field', 'Keep it');
  expect(sidebar.last).toEqual({ type: 'typedReason', id: 'a', reason: 'Keep it' });
});

test('a conversation off screen says how it stands, and opens on a click', async () => {
  const sidebar = await Sidebar.open({ offScreen: [{ path: 'a.jsonl', title: 'Fix login', state: 'asking' }] });
  await sidebar.click('Needs approval: Fix login');
  expect(sidebar.last).toEqual({ type: 'showConversation', path: 'a.jsonl' });
});

test('a message that is handed back goes ahead of what was typed since', async () => {
  const sidebar = await Sidebar.open();
  await sidebar.type('.composer textarea', 'Second');
  await sidebar.receive({ type: 'handBack', text: 'First', images: [] });
  expect(sidebar.find('.composer textarea').value).toBe('First\n\nSecond');
});
