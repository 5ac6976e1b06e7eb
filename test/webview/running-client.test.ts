// @vitest-environment happy-dom
import { expect, test } from 'vitest';
import type { ClientView } from '../../src/views';
import { CONCLUSION, FORECAST, HEADER, PREVIEW, Sidebar, textOf } from './sidebar';

const header = (client?: ClientView) => ({ ...HEADER, source: 'transcript' as const, client });
const preview = { ...PREVIEW, forecast: { ...FORECAST, client: { window: 1_000_000, isOutOfReach: true } } };

test("a transcript's preview gives tokens and the share of the window before any dollars", async () => {
  const sidebar = await Sidebar.open({ header: header(), preview });
  expect(textOf(sidebar.find('.preview-bar .price'))).toMatch(
    /^Frees ~46k, 5% of the window.*writes ~16k to the cache \(~\$0\.12 at API prices/,
  );
  expect(sidebar.text).toContain('every message is written to it again');
  expect(sidebar.text).not.toMatch(/running conversation|byte for byte/);
});

test('with the plugin, Claude writes without a key, and the preview says what Apply and Undo will do', async () => {
  const sidebar = await Sidebar.open({ header: header({ writes: true }), preview, hasKey: false });
  expect(sidebar.text).toMatch(/Write with Claude.*Undo is not byte for byte.*Apply changes the running conversation/);
  expect(sidebar.text).toContain('Write with Claude · via Claude Code');

  await sidebar.patch({ header: header({ writes: true, refusal: 'It is too old.' }) });
  expect(sidebar.text).toMatch(/Write with Claude.*This goes to a copy\. It is too old\./);
  expect(sidebar.text).not.toContain('byte for byte');
});

test.each([
  ['Install the plugin', 'installPlugin', undefined],
  ['Resume in Claude Code', 'resumeInClaudeCode', { refusal: 'It is too old.' }],
  ['Apply There', 'applyToClient', { isBehind: true }],
  ['Cancel', 'stop', { isApplying: true }],
])('under a transcript, %s runs %s', async (label, command, client) => {
  const sidebar = await Sidebar.open({ header: header(client), hasPlugin: false });
  await sidebar.click(label);
  expect(sidebar.last).toEqual({ type: 'command', command });
});

test('a pinned note that is not yet sent says how it will be', async () => {
  const pins = [{ id: 1, turn: 1, text: 'No new packages.', unsent: true as const }];
  const sidebar = await Sidebar.open({ header: header({ writes: true }), pins });
  expect(sidebar.text).toContain('Claude gets it with your next prompt.');
  await sidebar.patch({ header: header() });
  expect(sidebar.text).toContain('A squash over it takes it in.');
});

test("a transcript's conclusion claims no bill, and no earlier size that a copy does not know", async () => {
  const receipt = { billed: { dollars: 0.13 }, expected: { dollars: 0.4 } } as never;
  const conclusions = [{ ...CONCLUSION, replacedTokens: undefined, receipt }];
  const sidebar = await Sidebar.open({ header: header(), conclusions });
  const row = textOf(sidebar.find('.conclusion-head'));
  expect(row).toMatch(/2\.0k.*API price \$0\.13, forecast/);
  expect(row).not.toMatch(/→|Billed/);
});
