import axe from 'axe-core';
import { expect, test } from 'vitest';
import { launch } from '../support/editor-with-agent';
import { answer, call } from '../support/harness';

test(
  'axe finds nothing serious in any main state, and nothing overflows, in three themes at 250 and 600 px',
  { timeout: 600_000 },
  async () => {
    const ui = await launch({ files: { 'a.ts': 'const a = 1;\n' } });
    const { editor, sidebar, button } = ui;
    const found: string[] = [];
    const check = async (state: string) => {
      for (const [theme, width] of [
        ['dark', 250],
        ['light', 600],
        ['highContrast', 250],
      ] as const) {
        await editor.setTheme(theme);
        await editor.setSidebarWidth(width);
        const frame = await editor.sidebarFrame();
        await frame.evaluate(axe.source);
        const { violations } = await frame.evaluate<axe.AxeResults>('axe.run()');
        const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
        found.push(...serious.map(({ id, nodes }) => `${state}, ${theme}: ${id} at ${nodes[0]!.html}`));
        if (await frame.evaluate('document.documentElement.scrollWidth > innerWidth'))
          found.push(`${state}, ${theme}: overflows`);
        await editor.screenshot(`.cache/screenshots/${state}-${theme}.png`);
      }
    };

    await button('Try the Sample').waitFor();
    await check('empty');
    await button('Try the Sample').click();
    await sidebar.getByRole('region', { name: 'Suggestion' }).waitFor();
    await editor.runCommand('Show Context over Time');
    await check('timeline');
    await ui.setKey();
    await editor.runCommand('Compact Whole Conversation');
    await sidebar.locator('#preview').waitFor();
    await check('preview');
    await button('Apply').click();
    await ui.conclusions.locator('.twistie').click();
    await button('Edit').waitFor();
    await check('conclusion');

    await editor.runCommand('New Conversation');
    await button('Try the Sample').waitFor();
    await ui.say(
      'Run the tests.',
      call('read', { path: 'a.ts' }, { text: 'Reading `a.ts:1` first.' }),
      call('bash', { command: 'npm test -- auth' }),
      answer(),
    );
    await button('Allow').waitFor();
    await check('approval');
    expect(found).toEqual([]);
  },
);
