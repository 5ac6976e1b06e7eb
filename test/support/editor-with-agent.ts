import { expect, onTestFinished } from 'vitest';
import { StandIn } from './api/stand-in';
import { Editor } from './editor/editor';
import type { WorkbenchOptions } from './editor/workbench';

/** The packaged extension with its sidebar open, talking to the stand-in. Both close when the test ends. */
export async function launch(options: WorkbenchOptions = {}, apiOptions: Parameters<typeof StandIn.start>[0] = {}) {
  const api = await StandIn.start({ clock: Date.now, ...apiOptions });
  const editor = await Editor.launch({ ...options, machineSettings: { 'squashline.baseUrl': api.url } });
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') await editor.screenshot(`.cache/failed-${task.id}.png`, 'window');
    await editor.close();
    await api.close();
  });
  const sidebar = await editor.openSidebar();
  const composer = sidebar.getByRole('textbox', { name: 'Message' });
  const button = (name: string | RegExp) => sidebar.getByRole('button', { name, exact: true });
  return {
    api,
    editor,
    sidebar,
    composer,
    button,
    turn: (n: number) => sidebar.locator(`[data-turn="${n}"]`),
    conclusions: sidebar.locator('[data-conclusion]'),
    lastSent: () => JSON.stringify(api.requests.findLast(({ kind }) => kind === 'message')!.body.messages),

    async say(text: string, ...replies: Parameters<StandIn['script']>) {
      api.script(...replies);
      await composer.fill(text);
      await composer.press('Enter');
    },

    async setKey(key = api.key, isFirst = true) {
      await editor.runCommand('Set API Key');
      await editor.quickInput.waitFor('secret storage');
      await editor.quickInput.submit(key);
      if (key !== api.key) await editor.quickInput.pick('Use it anyway');
      if (isFirst) await editor.quickInput.pick('Spend nothing');
      await editor.quickInput.widget.waitFor({ state: 'hidden' });
    },

    /** Waits for a text in the timeline, and for the agent to rest. */
    async finished(text: string) {
      await sidebar.locator('[data-turn]', { hasText: text }).waitFor();
      await button('Stop').waitFor({ state: 'hidden' });
      expect(api.rejected.map(({ error }) => error).filter((error) => !error?.includes('API key'))).toEqual([]);
    },
  };
}
