import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';

const PACKAGE_FOLDER = /^.*node_modules\/(@[^/]+\/)?[^/]+/;
const LICENCE_FILE = /^(licen[cs]e|copying|notice|copyrightnotice)/i;

/** The licences of the packages that the given source files belong to. Paths are relative to `root`. */
export function licenceNotices(root: string, sources: string[]): string {
  const folders = new Set(sources.flatMap((path) => PACKAGE_FOLDER.exec(path)?.[0] ?? []));
  const notices = [...folders].toSorted().map((folder) => noticeOf(join(root, folder)));
  return ['Squashline includes the following packages.', ...notices].join(`\n\n${'='.repeat(80)}\n`) + '\n';
}

function noticeOf(folder: string): string {
  const read = (name: string): string => readFileSync(join(folder, name), 'utf8').trim();
  const { name, version, license, author } = JSON.parse(read('package.json'));
  const texts = readdirSync(folder, { withFileTypes: true })
    .filter((entry) => entry.isFile() && LICENCE_FILE.test(entry.name))
    .map((entry) => read(entry.name));
  if (!license && texts.length === 0) throw new Error(`${name} states no licence, so it cannot be bundled.`);
  const credit = author ? `, by ${author.name ?? author}` : '';
  return [`${name} ${version} (${license ?? 'see below'})${credit}`, ...texts].join('\n\n');
}
