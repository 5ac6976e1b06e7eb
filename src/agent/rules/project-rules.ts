// Which rules apply: from the start of a conversation, and once the agent has touched a file.

import { dirname, join } from 'node:path';
import { claudeFolder } from '../../transcripts/finding/client-folder';
import { pathUnder, type Project } from '../project/project';
import { statOf } from '../tools/files/whole-write';
import { type RuleFile, RuleReader } from './rule-reader';

const WRITABLE_BY_ALL = 0o002;

/** The rules that always apply, each under its file's name and the nearest last, or '' when there are none. */
export async function readProjectRules(project: Project): Promise<string> {
  return (await generalRules(project)).files.map(({ path, text }) => `# ${path}\n\n${text}`).join('\n\n');
}

/** The further rules that these files bring into force. Their paths are absolute. */
export async function rulesForFiles(project: Project, paths: string[]): Promise<RuleFile[]> {
  const reader = await generalRules(project);
  const general = reader.files.length;
  for (const folder of project.folders) {
    // A dependency's rules are for those who work on it.
    const touched = paths
      .flatMap((path) => pathUnder(folder, path) ?? [])
      .filter((path) => !/(^|\/)node_modules\//.test(path));
    if (touched.length === 0) continue;
    await reader.addRulesFolder(join(claudeFolder(project.env, project.home), 'rules'), 'user', touched);
    await reader.addRulesFolder(join(folder, '.claude', 'rules'), 'project', touched);
    const subfolders = touched.flatMap((path) => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index)));
    for (const subfolder of new Set(subfolders)) await reader.addFolder(join(folder, subfolder));
  }
  return reader.files.slice(general);
}

async function generalRules(project: Project): Promise<RuleReader> {
  const reader = new RuleReader(project);
  await reader.addFile(join(project.home, '.codex', 'AGENTS.md'), 'user');
  await reader.addFile(join(claudeFolder(project.env, project.home), 'CLAUDE.md'), 'user');
  await reader.addRulesFolder(join(claudeFolder(project.env, project.home), 'rules'), 'user');
  for (const folder of new Set(project.folders.flatMap(foldersAbove)))
    if (!(await isShared(folder))) await reader.addFolder(folder, true);
  for (const folder of project.folders) {
    await reader.addFolder(folder);
    await reader.addRulesFolder(join(folder, '.claude', 'rules'), 'project');
  }
  return reader;
}

function foldersAbove(folder: string): string[] {
  const parent = dirname(folder);
  return parent === folder ? [] : [...foldersAbove(parent), parent];
}

/** Anyone on the machine can leave a file in a folder such as /tmp. */
async function isShared(folder: string): Promise<boolean> {
  const stats = await statOf(folder).catch(() => undefined);
  return !stats || (process.platform !== 'win32' && (stats.mode & WRITABLE_BY_ALL) !== 0);
}
