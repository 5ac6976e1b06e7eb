import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Frame } from 'playwright-core';
import type { Editor } from './editor';

/** The rebase tab's document, once it shows `selector`. It is good until the tab is hidden. */
export async function tabFrame({ page }: Editor, selector = '.tab[aria-busy=false]'): Promise<Frame> {
  for (const deadline = Date.now() + 60_000; Date.now() < deadline; await page.waitForTimeout(10)) {
    for (const frame of page.frames()) {
      // A frame may go while it is asked.
      const found = await frame
        .locator(selector)
        .count()
        .catch(() => 0);
      if (found > 0) return frame;
    }
  }
  throw new Error(`The rebase tab did not show ${selector}.`);
}

/** Where Claude Code would be writing a transcript of the editor's workspace. */
export function transcriptPath({ home, folder }: Editor, name: string): string {
  const project = join(home, '.claude', 'projects', folder.replace(/[^a-z\d]/gi, '-'));
  mkdirSync(project, { recursive: true });
  return join(project, `${name}.jsonl`);
}
