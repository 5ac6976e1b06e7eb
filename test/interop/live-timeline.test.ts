import { randomUUID } from 'node:crypto';
import { expect, onTestFinished, test, vi } from 'vitest';
import { bringClientUpToDate } from '../../src/open/applying';
import { pinNote, undoOrRedo } from '../../src/open/changes';
import { Harness } from '../support/harness';
import { ClaudeCode } from './claude-code';
import { buildPlugin, Terminal } from './plugin-client';
import { explain, nextSent } from './running-work';

const soon = (isSo: () => unknown) => vi.waitUntil(isSo, { timeout: 60_000, interval: 20 });

/** Turns 1–6 are about the parser, and 7–12 about the router. */
async function running() {
  const [plugin, client, id] = [await buildPlugin(), await ClaudeCode.start(), randomUUID()];
  const terminal = await Terminal.open(client, '--plugin-dir', plugin, '--session-id', id);
  onTestFinished(() => terminal.close().finally(() => client.stop()));
  for (const topic of ['parser', 'router']) await explain(client, terminal, topic);
  const openWindow = async () => {
    const harness = await Harness.start();
    harness.key = undefined;
    await harness.host.openFile(client.transcriptPath(id));
    await soon(() => harness.state.header?.client?.writes && harness.conversation.turns.length >= 12);
    return harness;
  };
  return { client, terminal, openWindow, sent: () => nextSent(client, terminal) };
}

async function settled(harness: Harness, conclusions: number) {
  await soon(() => !harness.host.current.isBusy);
  const standing = () => {
    const { notice } = harness.state;
    return [harness.conversation.sentHistory.layout.conclusions.length, notice?.level === 'error' && notice.text];
  };
  await expect.poll(standing, { timeout: 30_000 }).toEqual([conclusions, false]);
  expect(harness.state.header?.client).toMatchObject({ isApplying: false, isBehind: false });
}

test("a summary by the client's own model is applied, undone, redone, edited and restored in the running client", async () => {
  const { client, openWindow, sent } = await running();
  const harness = await openWindow();
  await harness.post({ type: 'preview', range: { from: 2, to: 5 } });
  client.script.push([{ type: 'text', text: 'The parser has four parts.' }]);
  await harness.post({ type: 'writeSummary', steer: 'the exports' });
  expect(JSON.stringify(client.requests.at(-1)!.messages.slice(-2))).toContain('the exports');
  expect(harness.state.preview).toMatchObject({ summary: 'The parser has four parts.', author: 'summarizer' });

  const requests = client.requests.length;
  await harness.post({ type: 'apply', when: 'now' });
  await settled(harness, 1);
  expect([harness.state.preview, client.requests.length, harness.requests]).toEqual([null, requests, []]);
  const squashed = await sent();
  expect(squashed).toContain('The parser has four parts.');
  expect(squashed).toContain('router_part2Value150');
  expect(squashed).not.toMatch(/parser_part2Value150|the exports/);

  undoOrRedo(harness.host.current, 'undo');
  await settled(harness, 0);
  expect(await sent()).toContain('parser_part2Value150');

  undoOrRedo(harness.host.current, 'redo');
  await settled(harness, 1);
  await harness.squash({ from: 2, to: 5 }, 'Edited here.');
  await settled(harness, 1);
  const edited = await sent();
  expect(edited).toContain('Edited here.');
  expect(edited).not.toMatch(/parser_part2Value150|The parser has four parts/);

  await harness.post({ type: 'restore', id: harness.conversation.conclusions[0]!.id });
  await settled(harness, 0);
  expect(await sent()).toContain('parser_part2Value150');
});

test('two windows that ask for the same change get it once, and a squash made for a copy can follow', async () => {
  const { openWindow, sent } = await running();
  const windows = [await openWindow(), await openWindow()];
  await windows[0]!.squash({ from: 2, to: 5 }, 'First.');
  for (const each of windows) await settled(each, 1);
  await Promise.all(windows.map((each) => each.squash({ from: 8, to: 11 }, 'Second.')));
  for (const each of windows) await settled(each, 2);
  for (const each of windows) undoOrRedo(each.host.current, 'undo');
  for (const each of windows) await settled(each, 1);
  expect(await sent()).toMatch(/First\..*router_part2Value150/);

  const harness = windows[0]!;
  await harness.post({ type: 'preview', range: { from: 8, to: 10 } });
  harness.host.current.previewer.apply(true);
  expect(harness.state.header?.client?.isBehind).toBe(true);
  await bringClientUpToDate(harness.host.current);
  await settled(harness, 2);
  expect(await sent()).not.toContain('router_part2Value150');
});

test('a change that waits for a reply can be cancelled, and otherwise lands after it', async () => {
  const { client, terminal, openWindow, sent } = await running();
  const harness = await openWindow();
  let finish!: () => void;
  const finished = new Promise<void>((resolve) => (finish = resolve));
  client.script.push(() => finished.then(() => [{ type: 'text', text: 'Thought it over.' }]));
  await terminal.enter('Think it over.');
  await soon(() => harness.host.current.plugin!.heartbeat?.isRunning);

  await harness.squash({ from: 2, to: 5 }, 'Cancelled.');
  await new Promise((resolve) => setTimeout(resolve, 1_500));
  expect(harness.state.preview?.waiting).toBe(true);
  await harness.post({ type: 'cancelPreview' });
  await settled(harness, 0);
  await harness.squash({ from: 8, to: 11 }, 'Wanted.');
  await new Promise((resolve) => setTimeout(resolve, 1_500));
  finish();
  await settled(harness, 1);
  expect(await sent()).toMatch(/parser_part2Value150.*Wanted\./);
  await harness.post({ type: 'preview', range: { from: 2, to: 5 } });
  expect(harness.state.preview?.summary).toBe('Cancelled.');
});

test('a pinned note reaches the model once with the next prompt, and outlasts a squash', async () => {
  const { openWindow, sent } = await running();
  const harness = await openWindow();
  const copies = async () => (await sent()).split('Never touch legacy/').length - 1;
  await pinNote(harness.host.current, 'Never touch legacy/');
  await new Promise((resolve) => setTimeout(resolve, 1_500));
  expect([await copies(), await copies()]).toEqual([1, 1]);
  await soon(() => !harness.state.pins[0]!.unsent && harness.conversation.turns.length >= 16);

  await harness.squash({ from: 8, to: 14 }, 'The router.');
  await settled(harness, 1);
  expect(await copies()).toBe(1);
});
