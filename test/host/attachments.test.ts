import { expect, test } from 'vitest';
import { answer, Harness, largeFiles } from '../support/harness';

const FILES = { 'a b.md': 'one\ntwo\nthree\nfour\n', 'src/a.ts': 'a\n', '.env': 'A=1', binary: '\0' };

async function said(text: string, files: Record<string, string> = FILES) {
  const h = await Harness.start({ files });
  await h.say(text, answer());
  return h;
}

test.each(['@"a b.md":2-3', '@"a b.md:2-3"', '(@"a b.md"#L2-L3)'])('%s attaches those lines', async (mention) => {
  const h = await said(`See ${mention}, please.`);
  expect(h.lastSent).toContain(':\\n2\\ttwo\\n3\\tthree\\n[The file goes on');
  expect(h.state.notice).toBeNull();
});

test.each([
  ['@missing.ts', 'no such file'],
  ['@src/missing', 'no such file'],
  ['@docs/', 'no such file'],
  ['@"no such"', 'no such file'],
  ['@Makefile:3', 'no such file'],
  ['@src/a.ts:9', 'past its end'],
  ['@.env', 'secrets'],
  ['@binary', 'binary'],
])('the user is told that %s attaches nothing', async (mention, why) => {
  const h = await said(`See ${mention}.`);
  expect(h.state.notice!.text).toMatch(new RegExp(`^${mention.replaceAll('"', '')} was not attached.*${why}`));
  expect(h.requests).toHaveLength(1);
});

test('pasted code is not taken for mentions, and does not use up their number', async () => {
  const tags = Array.from({ length: 30 }, (_, n) => `@tag${n}`).join(' ');
  const code = `${tags} @param @types/node @types/node@20.1.x @app.route("/") @pytest.fixture\n\`\`\`\n@app.task\n\`\`\``;
  const h = await said(`${code}\n@src/a.ts`);
  expect([h.state.notice, h.lastSent.includes('The user mentioned src/a.ts')]).toEqual([null, true]);
});

test('the user is told of mentions past the twentieth', async () => {
  const files = largeFiles(22, 1);
  const h = await said(`@${Object.keys(files).join(' @')}`, files);
  expect(h.state.notice!.text).toContain('@src/part21.ts was not attached. A prompt attaches 20 mentions at most');
});
