// The packaged extension in a real editor: what a user waits for.

import { statSync } from 'node:fs';
import type { Frame } from 'playwright-core';
import { corpusFiles } from '../test/support/corpus';
import { Editor } from '../test/support/editor/editor';
import { generateInputs, type Input } from './inputs';
import { printBySize, quantile, rounded, time } from './measure';

const STEPS = 100;

/** Runs in the sidebar. `frame` is from the start of an action to the end of the frame that shows it. */
const IN_SIDEBAR = `(async (steps) => {
  const frame = (action) => new Promise((resolve) => requestAnimationFrame(() => {
    const start = performance.now();
    action();
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => resolve(performance.now() - start);
    port2.postMessage(0);
  }));
  const until = (isDone) => new Promise((resolve) => {
    const observer = new MutationObserver(() => isDone() && resolve(observer.disconnect()));
    observer.observe(document.body, { subtree: true, attributes: true, childList: true });
    if (isDone()) resolve(observer.disconnect());
  });
  const tree = document.querySelector('[role=tree]');
  const press = (key, shiftKey) => tree.dispatchEvent(new KeyboardEvent('keydown', { key, shiftKey, bubbles: true, cancelable: true }));
  const times = { append: [], extend: [], forecast: [], scroll: [] };

  press('End');
  for (let step = 0; step < 3; step++) await frame(() => press('ArrowUp'));
  await frame(() => press(' '));
  for (let step = 0; step < steps; step++) {
    let start;
    times.extend.push(await frame(() => { start = performance.now(); press(step < steps / 2 ? 'ArrowUp' : 'ArrowDown', true); }));
    await until(() => document.querySelector('[aria-label=Selection]').getAttribute('aria-busy') !== 'true');
    times.forecast.push(performance.now() - start);
  }
  press('Escape');
  for (let step = 0; step < steps; step++) {
    times.scroll.push(await frame(() => { tree.scrollTop += step < steps / 2 ? -60 : 60; tree.dispatchEvent(new Event('scroll')); }));
  }
  await frame(() => press('End'));
  let n = Math.max(...[...document.querySelectorAll('[data-turn]')].map((row) => Number(row.dataset.turn)));
  for (let step = 0; step < steps; step++) {
    const rows = [{ n: ++n, kind: 'reply', title: '', tokens: 900, calls: [{ tool: 'read', kind: 'read', target: 'src/' + n + '.ts', outcome: 'ok' }] }];
    times.append.push(await frame(() => dispatchEvent(new MessageEvent('message', { data: { type: 'turns', rows }, origin }))));
  }
  if (!document.querySelector('[data-turn="' + n + '"]')) throw new Error('The appended turns were not drawn.');
  return times;
})(${STEPS})`;

/** From accepting the file in the dialog until its first turns are on screen. */
async function openThroughPalette(editor: Editor, path: string): Promise<number> {
  await editor.runCommand('New Conversation');
  await editor.sidebar().getByRole('button', { name: 'Try the Sample' }).waitFor();
  await editor.runCommand('Open Transcript');
  await editor.quickInput.pick('Browse');
  await editor.quickInput.rows.filter({ hasText: '..' }).waitFor();
  await editor.quickInput.input.fill(path);
  await editor.page.waitForTimeout(1_000);
  return shown(editor, '[data-turn]', () => editor.quickInput.input.press('Enter'));
}

async function shown(editor: Editor, selector: string, action: () => Promise<unknown>): Promise<number> {
  const frame: Frame = await editor.sidebarFrame();
  const appeared = frame.evaluate(`new Promise((resolve) => {
    const look = () => document.querySelector(${JSON.stringify(selector)}) ? resolve() : requestAnimationFrame(look);
    look();
  })`);
  return time(() => Promise.all([action(), appeared]));
}

async function measure(editor: Editor, { log, transcript }: Input): Promise<Record<string, number>> {
  const row: Record<string, number> = {
    'open a transcript': await openThroughPalette(editor, transcript),
    'open our log': await openThroughPalette(editor, log),
  };
  await editor.page.waitForTimeout(2_000);
  await editor.page.keyboard.press('F1');
  await editor.quickInput.input.fill('>Squashline: Compact Whole');
  await editor.quickInput.rows.filter({ hasText: 'Compact Whole' }).waitFor();
  row['palette: /compact preview'] = await shown(editor, '#preview', () => editor.quickInput.input.press('Enter'));
  await editor.sidebar().getByRole('button', { name: 'Cancel' }).click();
  await editor.page.waitForTimeout(5_000);

  const times = await (await editor.sidebarFrame()).evaluate<Record<string, number[]>>(IN_SIDEBAR);
  return {
    ...row,
    'extend a selection: frame, p95': quantile(times.extend!, 0.95),
    'extend a selection: until its forecast, p95': quantile(times.forecast!, 0.95),
    'scroll: frame, p95': quantile(times.scroll!, 0.95),
    'append a turn: frame, p95': quantile(times.append!, 0.95),
  };
}

async function main(): Promise<void> {
  const { inputs } = generateInputs([100, 1_000, 10_000]);
  const editor = await Editor.launch();
  try {
    await editor.openSidebar();
    const [largest] = corpusFiles().toSorted((a, b) => statSync(b).size - statSync(a).size);
    if (largest)
      console.log(
        `The largest real transcript, as the first file opened: ${rounded(await openThroughPalette(editor, largest))} ms`,
      );
    const bySize = new Map<number, Record<string, number>>();
    for (const input of inputs) bySize.set(input.turns, await measure(editor, input));
    printBySize('In the editor, in ms', bySize);
    await editor.runCommand('Developer: Show Running Extensions');
    const listed = await editor.page
      .locator('.runtime-extensions-editor .monaco-list-row', { hasText: 'Squashline' })
      .innerText();
    console.log(/Activation: \d+ ?ms/.exec(listed)?.[0]);
  } finally {
    await editor.close();
  }
}

void main();
