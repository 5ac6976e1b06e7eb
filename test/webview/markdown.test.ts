// @vitest-environment happy-dom
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Sidebar, textOf } from './sidebar';

async function show(sidebar: Sidebar, text: string) {
  await sidebar.receive({ type: 'streamEnd', channel: 'reply' });
  await sidebar.receive({ type: 'stream', channel: 'reply', text });
  return sidebar.find('.live .markdown');
}

test('HTML stays text, images are not loaded, and only web addresses and files are links', async () => {
  const sidebar = await Sidebar.open();
  const page = await show(
    sidebar,
    '<img src=x onerror=a()>\n\n[a](command:workbench.action.quit) [b](javascript:a()) [c](//host/a.ts) [d](vscode://a.b) ![e](https://example.com/e.png) <b>f</b>',
  );
  expect(page.querySelector('img, b, a, [href], [src]')).toBeNull();
  expect(textOf(page)).toContain('<img src=x onerror=a()>');
  expect(sidebar.all('.live [role=link]').map(textOf)).toEqual(['Image: e']);
});

test.each([
  ['See src/auth.ts:41.', { type: 'openFile', path: 'src/auth.ts', line: 41 }],
  ['In (`auth.ts:41-50`)', { type: 'openFile', path: 'auth.ts', line: 41 }],
  ['`src/größe.ts`', { type: 'openFile', path: 'src/größe.ts' }],
  ['`C:\\app\\a.ts:3:9`', { type: 'openFile', path: 'C:\\app\\a.ts', line: 3 }],
  ['[here](src/a.ts#L7)', { type: 'openFile', path: 'src/a.ts', line: 7 }],
  ['https://example.com:8080/a', { type: 'openLink', url: 'https://example.com:8080/a' }],
  ['`user.name` at 10:30, v1.2:3', undefined],
])('%s opens %o', async (text, message) => {
  const sidebar = await Sidebar.open();
  const link = (await show(sidebar, text)).querySelector('[role=link]');
  if (link) await sidebar.fire(link, new KeyboardEvent('keydown', { key: 'Enter', bubbles: true }));
  expect(sidebar.last).toEqual(message);
});

test('entities are read in text and left alone in code, and a tilde means "about"', async () => {
  const page = await show(await Sidebar.open(), 'a &amp; b &#60; `&amp;` ~5s~ ~~gone~~');
  expect(page.textContent).toBe('a & b < &amp; ~5s~ gone');
  expect(page.querySelector('del')!.textContent).toBe('gone');
});

test('highlighting changes no character of the code', async () => {
  const sidebar = await Sidebar.open({}, 1);
  expect((await show(sidebar, '```js\nconst a = 1\n```')).querySelector('.hljs-keyword')!.textContent).toBe('const');
  const piece = fc.constantFrom('const ', '"', "'", '<span class="a">', '</span>', '&lt;', '&', '//', '${', 'x\ny');
  const language = fc.constantFrom('ts', 'html', 'sh', 'python', 'constructor', 'none');
  await fc.assert(
    fc.asyncProperty(fc.array(piece, { minLength: 1 }), language, async (pieces, name) => {
      const page = await show(sidebar, `\`\`\`${name}\n${pieces.join('')}\n\`\`\``);
      expect(page.querySelector('pre')!.textContent).toBe(pieces.join(''));
    }),
    { seed: 1, numRuns: 60 },
  );
});

test('text nested too deeply to parse is still shown', async () => {
  expect(textOf(await show(await Sidebar.open(), `${'> '.repeat(20_000)}deep`))).toContain('deep');
});
