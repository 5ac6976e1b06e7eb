import { describe, expect, test } from 'vitest';
import { findRipgrep } from '../../../src/agent/tools/search/ripgrep';
import { KEY, Project } from './project';

const FILES = {
  '.gitignore': 'dist/\n*.log\n',
  '.env': 'needle=hidden\n',
  '.env.example': 'needle=\n',
  '.git/HEAD': 'needle\n',
  'a.log': 'needle\n',
  'binary.dat': 'needle\0',
  'dist/out.ts': 'needle\n',
  'node_modules/x/index.ts': 'needle\n',
  'src/.gitignore': '!kept.log\n',
  'src/a.ts': 'one\r\nNeedle\r\nneedle\r\n',
  'src/deep/b.tsx': '--flag\n',
  'src/dropped/c.log': 'needle\n',
  'src/kept.log': 'needle\n',
  'src/server.pem': 'needle\n',
};

for (const engine of ['ripgrep', 'no ripgrep']) {
  const ripgrep = engine === 'ripgrep' ? findRipgrep() : undefined;
  describe.skipIf(engine === 'ripgrep' && !ripgrep)(`with ${engine}`, () => {
    test.each([
      ['grep', { pattern: 'needle' }, '.env.example:1:needle=\nsrc/a.ts:3:needle\nsrc/kept.log:1:needle'],
      ['grep', { pattern: '^needle$', ignore_case: true, glob: '*.{ts,tsx}' }, 'src/a.ts:2:Needle\nsrc/a.ts:3:needle'],
      ['grep', { pattern: 'needle', path: 'src', glob: '!*.ts' }, 'src/kept.log:1:needle'],
      ['grep', { pattern: '--flag', path: 'src', glob: 'src/**/*' }, 'src/deep/b.tsx:1:--flag'],
      ['grep', { pattern: 'hidden' }, 'No matches.'],
      ['grep', { pattern: 'hidden', glob: '.env' }, 'No matches.'],
      ['grep', { pattern: 'outside' }, 'No matches.'],
      ['grep', { pattern: 'hidden', path: '.env' }, '.env:1:needle=hidden'],
      ['grep', { pattern: 'needle', path: 'dist' }, 'dist/out.ts:1:needle'],
      ['grep', { pattern: 'needle', path: 'node_modules/x' }, 'node_modules/x/index.ts:1:needle'],
      ['glob', { pattern: '**/*.ts' }, 'src/a.ts'],
      ['glob', { pattern: '*.log' }, 'src/kept.log'],
      ['glob', { pattern: './deep/*', path: 'src' }, 'src/deep/b.tsx'],
      ['glob', { pattern: '*.py' }, 'No files found.'],
    ])('%s %j', async (name, input, text) => {
      const project = new Project(FILES, { ripgrep });
      project.link('link.txt', '../outside.txt');
      project.link('up', '..');
      expect(await project.call(name, input)).toMatchObject({ isError: false, text });
    });

    test('an empty workspace is no error', async () => {
      const project = new Project({}, { ripgrep });
      expect((await project.call('grep', { pattern: 'x' })).text).toBe('No matches.');
      expect((await project.call('glob', { pattern: '*' })).text).toBe('No files found.');
    });

    test('a bad pattern or path says why', async () => {
      const project = new Project({ a: 'x' }, { ripgrep });
      expect(await project.call('grep', { pattern: '(' })).toMatchObject({
        isError: true,
        text: expect.stringMatching(/group/),
      });
      expect((await project.call('grep', { pattern: 'x', path: 'gone' })).text).toContain('no file or folder gone');
    });

    test('a flood of matches is stopped and cut, without the key', async () => {
      const { text, whole } = await new Project({ a: `x ${KEY}\n`.repeat(50_000) }, { ripgrep }).call('grep', {
        pattern: 'x',
      });
      expect(text.length).toBeLessThan(25_000);
      expect(text).toMatch(/Stopped at 2,000 results/);
      expect(whole).toContain('a:1000:x [redacted API key]');
    });
  });
}

test('with no ripgrep, a pattern that backtracks for ever is stopped', async () => {
  const output = await new Project({ a: `${'a'.repeat(60)}!` }).call('grep', { pattern: '^(a+)+$' });
  expect(output).toMatchObject({ isError: true, text: expect.stringContaining('timed out') });
});

test('a ripgrep that is gone is an error, not an empty result', async () => {
  const output = await new Project({ a: 'x' }, { ripgrep: '/no/such/rg' }).call('grep', { pattern: 'x' });
  expect(output).toMatchObject({ isError: true, text: expect.stringContaining('/no/such/rg') });
});

test.each([
  '/app/node_modules/@vscode/ripgrep/bin/rg',
  `/app/node_modules/@vscode/ripgrep-universal/bin/linux-${process.arch}/rg`,
  '/app/node_modules.asar.unpacked/@vscode/ripgrep/bin/rg',
  '/bin/rg',
])('finds %s', (path) => {
  const exists = (each: string) => [path, '/bin/rg', 'rg'].includes(each);
  expect(findRipgrep('/app', { PATH: '.:/bin' }, { platform: 'linux', exists })).toBe(path);
});

test.each([findRipgrep(), undefined])('a minified line shows its match (ripgrep: %s)', async (ripgrep) => {
  const project = new Project({ 'a.js': `${'é=1;'.repeat(100_000)}needle();${'b=2;'.repeat(100_000)}\n` }, { ripgrep });
  expect((await project.call('grep', { pattern: 'needle' })).text).toMatch(/^a\.js:1:….{100}needle\(\);.{191}…$/);
});
