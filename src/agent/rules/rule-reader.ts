// Reads rules files with what they import, each once however it is reached.

import { dirname, join, resolve } from 'node:path';
import { minimatch } from 'minimatch';
import { splitFrontmatter } from '../project/frontmatter';
import { type Project, shownPath, unlessFaulty } from '../project/project';
import { markdownUnder, type Owner, type ProjectFile, readProjectFile } from '../project/project-files';
import { followLinks } from '../tools/places';

export interface RuleFile extends ProjectFile {
  /** As the agent's tools take it. */
  path: string;
}

/** In one folder, the most specific last. */
const FILE_NAMES = ['AGENTS.md', 'CLAUDE.md', '.claude/CLAUDE.md', 'CLAUDE.local.md'];
const MOST_HOPS = 4;
const MOST_IMPORTS = 50;
/** Imports stop at this many characters in all. */
const ROOM = 100_000;
const CODE = /^[ \t]*(`{3,}|~{3,})[^]*?(?:^[ \t]*\1|(?![^]))|`[^`\n]*`|<!--[^]*?(?:-->|(?![^]))/gm;
const IMPORT = /(?<=^|[\s(])@((?:\\ |\S){0,500}[^\s.,;:!?)*])/g;

export class RuleReader {
  readonly files: RuleFile[] = [];
  private readonly reached = new Set<string>();
  private length = 0;

  constructor(private readonly project: Project) {}

  /** A folder above the workspace is outside it, so its own files are let through by name, and nothing else there. */
  async addFolder(folder: string, isAbove = false): Promise<void> {
    const paths = FILE_NAMES.map((name) => join(folder, name));
    const realFolder = await followLinks(folder);
    const own = FILE_NAMES.map((name) => join(realFolder, name));
    for (const path of paths) {
      const isOwn = isAbove && own.includes(await followLinks(path).catch(() => ''));
      await this.addFile(path, 'project', isOwn ? [folder] : undefined);
    }
  }

  async addFile(path: string, owner: Owner, within?: string[]): Promise<void> {
    const file = await unlessFaulty(this.project, path, readProjectFile(this.project, path, owner, within));
    if (file) await this.add(path, file, owner);
  }

  /** A `rules` folder: the files that name no paths, or with `touched` those whose paths match one of these. */
  async addRulesFolder(folder: string, owner: Owner, touched?: string[]): Promise<void> {
    const add = async (path: string): Promise<void> => {
      const file = await readProjectFile(this.project, path, owner);
      if (!file) return;
      const { fields, body } = await splitFrontmatter(file.text);
      const globs = globsIn(fields.get('paths') ?? []);
      const isDue = touched ? touched.some((each) => globs.some((glob) => matches(each, glob))) : globs.length === 0;
      const lead = globs.length > 0 ? `For files that match ${globs.join(', ')}:\n\n` : '';
      if (isDue && body) await this.add(path, { ...file, text: lead + body }, owner);
    };
    for (const name of await markdownUnder(this.project, folder, owner))
      await unlessFaulty(this.project, join(folder, name), add(join(folder, name)));
  }

  private async add(path: string, { real, text }: ProjectFile, owner: Owner, hops = 0): Promise<void> {
    if (this.reached.has(real)) return;
    this.reached.add(real);
    const isCopy = this.files.some((file) => file.text === text && dirname(file.real) === dirname(real));
    if (text.replace(IMPORT, '').trim() && !isCopy) {
      this.files.push({ path: shownPath(this.project, path), real, text });
      this.length += text.length;
    }
    if (hops === MOST_HOPS) return;
    const names = [...text.replace(CODE, ' ').matchAll(IMPORT)].map(([, name]) => name!.replaceAll('\\ ', ' '));
    for (const name of [...new Set(names)].slice(0, MOST_IMPORTS)) {
      const target = name.startsWith('~/') ? join(this.project.home, name.slice(2)) : resolve(dirname(real), name);
      const file = await this.imported(path, name, target, owner);
      if (file) await this.add(target, file, owner, hops + 1);
    }
  }

  /** Most words after an @ are no files, so only a missing Markdown file is worth telling of. */
  private async imported(by: string, name: string, target: string, owner: Owner): Promise<ProjectFile | undefined> {
    const read = async (): Promise<ProjectFile | undefined> => {
      // Merely resolving a Windows share would sign in to its host.
      if (/^[\\/]{2}/.test(name) || this.reached.has(await followLinks(target))) return undefined;
      const file = await readProjectFile(this.project, target, owner);
      if (!file && name.endsWith('.md')) throw new Error('there is no such file');
      if (file && this.length > ROOM) throw new Error(`the rules already hold ${ROOM.toLocaleString('en')} characters`);
      return file;
    };
    const onProblem = (text: string): void =>
      this.project.onProblem(`${text} It is imported by ${shownPath(this.project, by)}.`);
    return unlessFaulty({ ...this.project, onProblem }, target, read());
  }
}

/** A list, or patterns with commas between them. */
function globsIn(field: string | string[]): string[] {
  return [field]
    .flat()
    .flatMap((text) => text.replace(/^\[(.*)\]$/, '$1').split(/,(?![^{]*\})/))
    .map((glob) =>
      glob
        .trim()
        .replaceAll(/^["']|["']$/g, '')
        .replace(/^\.?\//, ''),
    )
    .filter(Boolean);
}

function matches(path: string, glob: string): boolean {
  const options = { dot: true, matchBase: true, braceExpandMax: 100, noext: true };
  return minimatch(path, glob, options) || minimatch(path, `${glob.replace(/\/$/, '')}/**`, options);
}
