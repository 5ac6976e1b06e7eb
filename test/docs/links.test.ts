// Every link from one of our Markdown pages to a file of the repository, or to a heading, must lead somewhere.

import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';

const ROOT = resolve(import.meta.dirname, '../..');
const PAGES = ['.', 'docs'].flatMap((folder) =>
  readdirSync(join(ROOT, folder))
    .filter((name) => name.endsWith('.md'))
    .map((name) => join(folder, name)),
);

function read(path: string): { links: string[]; anchors: string[] } {
  const links: string[] = [];
  const anchors: string[] = [];
  void marked.walkTokens(marked.lexer(readFileSync(path, 'utf8')), (token) => {
    if (token.type === 'link' || token.type === 'image') links.push(token.href);
    if (token.type === 'heading') anchors.push(anchorOf(token.text));
  });
  return { links, anchors };
}

/** As GitHub makes it. */
function anchorOf(heading: string): string {
  return heading
    .toLowerCase()
    .replaceAll(/[^\p{L}\p{N} _-]/gu, '')
    .replaceAll(' ', '-');
}

function leadsSomewhere(page: string, link: string): boolean {
  const [file, anchor] = decodeURI(link).split('#');
  const target = file ? resolve(dirname(page), file) : page;
  return existsSync(target) && (!anchor || read(target).anchors.includes(anchor));
}

test.each(PAGES)('%s has no dead link', (name) => {
  const page = join(ROOT, name);
  const local = read(page).links.filter((link) => !URL.canParse(link));
  expect(local.filter((link) => !leadsSomewhere(page, link))).toEqual([]);
});

test('the index lists every page of the manual', () => {
  const { links } = read(join(ROOT, 'docs/README.md'));
  const pages = readdirSync(join(ROOT, 'docs')).filter((name) => name.endsWith('.md') && name !== 'README.md');
  expect(links).toEqual(expect.arrayContaining(pages));
});
