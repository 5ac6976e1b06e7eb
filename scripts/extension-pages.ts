// The README and the changelog as the editor shows them, where a relative link or picture would lead nowhere.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from './project';

const PAGES = 'dist/pages';

/** A link to a file becomes its text. A picture goes, since the editor shows only those that come over HTTPS. */
export function selfContained(markdown: string): string {
  return markdown.replaceAll(/(!?)\[([^\]]*)\]\((?!https:)[^)]+\)/g, (_, isPicture, text: string) =>
    isPicture ? '' : text,
  );
}

/** Options for vsce. It makes links absolute where the repository's address is known; elsewhere it gets pages that need none. */
export function pageOptions(): string[] {
  const { GITHUB_SERVER_URL: server, GITHUB_REPOSITORY: repository, GITHUB_SHA: commit } = process.env;
  if (server && repository && commit) {
    const base = `${server}/${repository}`;
    return ['--baseContentUrl', `${base}/blob/${commit}`, '--baseImagesUrl', `${base}/raw/${commit}`];
  }
  mkdirSync(join(ROOT, PAGES), { recursive: true });
  const rewritten = (name: string, change: (text: string) => string): string => {
    writeFileSync(join(ROOT, PAGES, name), change(readFileSync(join(ROOT, name), 'utf8')));
    return `${PAGES}/${name}`;
  };
  return [
    '--no-rewrite-relative-links',
    `--readme-path=${rewritten('README.md', selfContained)}`,
    `--changelog-path=${rewritten('CHANGELOG.md', selfContained)}`,
    `--ignoreFile=${rewritten('.vscodeignore', (list) => list.replaceAll(/^!(?=(README|CHANGELOG)\.md)/gm, `!${PAGES}/`))}`,
  ];
}
