// Finds skills and custom commands. A command is a skill in one file, so both are skills here.

import { join } from 'node:path';
import { oneLine } from '../../conversation/format';
import { claudeFolder } from '../../transcripts/finding/client-folder';
import { splitFrontmatter } from '../project/frontmatter';
import { type Project, shownPath, unlessFaulty } from '../project/project';
import { markdownUnder, namesIn, type Owner, readProjectFile } from '../project/project-files';

/** No other field of its file counts, so none can approve a tool, choose a model or add a hook. */
export interface Skill {
  name: string;
  description: string;
  /** What to type after its name. */
  hint: string;
  /** Of its file, as the agent's tools take it. */
  path: string;
  absolutePath: string;
  /** Set for a skill of the user's that has a folder to itself. */
  personalFolder?: string;
  body: string;
  forModel: boolean;
  forUser: boolean;
}

const DESCRIPTION_LENGTH = 1_024;
const HINT_LENGTH = 100;
const NAME_LENGTH = 64;

/** By name. Of two with one name, a skill comes before a command, and the user's before the project's. */
export async function findSkills(project: Project): Promise<Skill[]> {
  const { home, folders } = project;
  const inProject = (...names: string[]): [string, Owner][] =>
    folders.flatMap((folder) => names.map((name): [string, Owner] => [join(folder, name), 'project']));
  const own = (folder: string): [string, Owner] => [folder, 'user'];
  const skills = new Map<string, Skill>();
  const add = async (written: string, path: string, owner: Owner, folder?: string): Promise<void> => {
    const name = written
      .replaceAll('/', ':')
      .replaceAll(/[^\p{L}\p{M}\p{N}_:.-]+/gu, '-')
      .slice(0, NAME_LENGTH)
      .toWellFormed();
    const skill = skills.has(name)
      ? undefined
      : await unlessFaulty(project, path, readSkill(project, name, path, owner));
    if (skill) skills.set(name, { ...skill, personalFolder: owner === 'user' ? folder : undefined });
  };
  const agents = [
    claudeFolder(project.env, project.home),
    ...['.agents', '.codex', '.copilot'].map((name) => join(home, name)),
  ];
  for (const [agent, owner] of [...agents.map(own), ...inProject('.claude', '.agents', '.github')])
    for (const name of await namesIn(project, join(agent, 'skills'), owner))
      await add(name, join(agent, 'skills', name, 'SKILL.md'), owner, join(agent, 'skills', name));
  for (const [agent, owner] of [own(claudeFolder(project.env, project.home)), ...inProject('.claude')])
    for (const file of await markdownUnder(project, join(agent, 'commands'), owner))
      await add(file.slice(0, -'.md'.length), join(agent, 'commands', file), owner);
  return [...skills.values()].toSorted((a, b) => (a.name < b.name ? -1 : 1));
}

async function readSkill(project: Project, name: string, path: string, owner: Owner): Promise<Skill | undefined> {
  const file = await readProjectFile(project, path, owner);
  if (!file) return undefined;
  const { fields, body } = await splitFrontmatter(file.text);
  if (!body) throw new Error('it holds no instructions');
  // YAML reads a hint such as `[file]` as a list.
  const field = (key: string): string => {
    const value = fields.get(key) ?? '';
    return typeof value === 'string' ? value.trim() : value.map((each) => `[${each}]`).join(' ');
  };
  return {
    name,
    description: oneLine(field('description') || body.replace(/^#+ */, '').split('\n', 1)[0]!, DESCRIPTION_LENGTH),
    hint: oneLine(field('argument-hint'), HINT_LENGTH),
    path: shownPath(project, path),
    absolutePath: path,
    body,
    forModel: !/^(true|yes|on)$/i.test(field('disable-model-invocation')),
    forUser: !/^(false|no|off)$/i.test(field('user-invocable')),
  };
}
