// The rebase tab in a real editor: how long it takes to open, and to answer a move of the target.
// With a folder as its argument, it also leaves screenshots there.

import { statSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Transcript } from '../src/transcripts/transcript';
import { corpusFiles } from '../test/support/corpus';
import { Editor } from '../test/support/editor/editor';
import { tabFrame } from '../test/support/editor/tab-frame';
import { generateInputs } from './inputs';
import { quantile, rounded } from './measure';

/** Runs in the tab. A move is from the slider's event until the host's answer is in the page. */
const MOVES = `(async () => {
  const [tab, slider] = [document.querySelector('.tab'), document.getElementById('target')];
  const change = (name) => new Promise((resolve) => {
    const observer = new MutationObserver(() => resolve(observer.disconnect()));
    observer.observe(tab, { attributeFilter: [name] });
  });
  const moves = [];
  let start;
  for (let step = 95; step > 0; step -= 5) {
    start = performance.now();
    slider.value = step;
    slider.dispatchEvent(new Event('input'));
    await change('data-target');
    moves.push(performance.now() - start);
  }
  while (tab.getAttribute('aria-busy') === 'true') await change('aria-busy');
  return { moves, exact: performance.now() - start, rows: Number(document.getElementById('rows').ariaRowCount) };
})()`;

async function measure(editor: Editor, path: string, shots?: string): Promise<Record<string, number | string>> {
  const { quickInput, page } = editor;
  await editor.runCommand('Open Transcript');
  await quickInput.pick('Browse');
  await quickInput.rows.filter({ hasText: '..' }).waitFor();
  await quickInput.input.fill(path);
  await page.waitForTimeout(1_000);
  await quickInput.input.press('Enter');
  await page.waitForTimeout(2_000 + statSync(path).size / 10_000);
  await page.keyboard.press('F1');
  await quickInput.input.fill('>Squashline: Rebase');
  await quickInput.rows.filter({ hasText: 'Squashline: Rebase' }).waitFor();
  const start = Date.now();
  await page.keyboard.press('Enter');
  const tab = await tabFrame(editor, '#rows');
  const [pageAt, rowsAt] = await tab.evaluate<[number, number]>(
    `['page', 'rows'].map((name) => performance.timeOrigin + performance.getEntriesByName(name)[0].startTime)`,
  );
  await tabFrame(editor);
  const exactAt = Date.now();
  const { moves, exact, rows } = await tab.evaluate<{ moves: number[]; exact: number; rows: number }>(MOVES);
  for (const theme of shots ? (['light', 'dark'] as const) : []) {
    await tab.getByLabel('Target size').fill('80k');
    await page.keyboard.press('Enter');
    await editor.setTheme(theme);
    await tab
      .locator('.episode .what')
      .nth(theme === 'dark' ? 1 : Math.max(0, Math.min(rows - 4, 14)))
      .click();
    await page.waitForTimeout(1_500);
    if (theme === 'dark') await page.keyboard.press('Enter');
    await editor.screenshot(join(shots!, `${basename(path, '.jsonl').slice(0, 32)}-${theme}.png`), 'window');
  }
  await editor.runCommand('Close All Editors');
  return {
    rows,
    'open: page loaded': rounded(pageAt - start),
    'open: rows': rounded(rowsAt - start),
    'open: exact': exactAt - start,
    'move: median': rounded(quantile(moves, 0.5)),
    'move: worst': rounded(Math.max(...moves)),
    'move: exact': rounded(exact),
  };
}

async function main(): Promise<void> {
  const sizes = new Map<string, number>();
  for (const path of corpusFiles()) sizes.set(path, (await Transcript.open(path)).conversation.contextTokens);
  const real = [...sizes.keys()].toSorted((a, b) => sizes.get(b)! - sizes.get(a)!).slice(0, 3);
  const generated = generateInputs([500, 10_000]).inputs.map(({ transcript }) => transcript);
  const editor = await Editor.launch({ viewport: { width: 1500, height: 900 } });
  try {
    for (const path of [...real, ...generated]) {
      const figures = await measure(editor, path, real.includes(path) ? process.argv[2] : undefined);
      console.log(basename(path), JSON.stringify(figures));
    }
  } finally {
    await editor.close();
  }
}

void main();
