// What the agent is told of its project. The system prompt is frozen, so a part that changes is told in a note.

import { MCP_FIND, serverList } from '../../agent/mcp/mcp-tools';
import { whyInvalid } from '../../agent/mcp/server-pool';
import { branchAt } from '../../agent/permissions/git-repository';
import type { Project } from '../../agent/project/project';
import { readProjectRules } from '../../agent/rules/project-rules';
import { findSkills } from '../../agent/skills/skill-files';
import { skillList } from '../../agent/skills/skill-text';
import { SKILL_TOOL } from '../../agent/skills/skill-tool';
import { type Surroundings, surroundings } from '../../agent/start';
import { hashText } from '../../agent/tools/files/text-files';
import { announcement, SURROUNDINGS } from '../../agent/tools/revert/edit-folders';
import { hasTool } from '../../agent/tools/tool';
import { givenNext } from '../../compaction/given';
import { oneLine } from '../../conversation/format';
import type { Engine } from '../../engine';
import { requireWorkspace, type Services } from '../services';
import type { Note } from './attachments';

const SKILLS_LENGTH = 1_500;
const BRANCH_LENGTH = 100;

interface Part {
  key: string;
  /** Empty when there is nothing to tell. */
  text: string;
  /** A conversation that began without this tool is not told. */
  tool?: string;
}

type Briefing = Surroundings & { parts: Part[] };

export async function briefingOf(services: Services, project: Project): Promise<Briefing> {
  const { workspace } = services.toolbox();
  const cwd = requireWorkspace(services);
  const [rules, branch, skills, servers] = await Promise.all([
    readProjectRules(project),
    project.folders.length > 0 ? branchAt(workspace, cwd) : undefined,
    findSkills(project),
    services.servers?.list(project) ?? [],
  ]);
  for (const server of servers) if (!server.launch) project.onProblem(whyInvalid(server, project));
  const { lines, leftOut } = skillList(
    skills.filter(({ forModel }) => forModel),
    SKILLS_LENGTH,
  );
  const more = leftOut > 0 ? `\n${SKILL_TOOL} with no name lists these and ${leftOut} more.` : '';
  const onBranch = branch ? `, git branch: ${oneLine(branch, BRANCH_LENGTH)}` : '';
  const parts = [
    { key: 'day', text: `Date: ${localDate(services.clock.now())}${onBranch}` },
    { key: 'skills', tool: SKILL_TOOL, text: lines && `Skills:\n${lines}${more}` },
    { key: 'servers', tool: MCP_FIND, text: await services.toolbox().hide(serverList(servers)) },
  ];
  return { cwd, otherFolders: services.otherFolders(), rules, shell: workspace.shell.name, parts };
}

export function changesOf({ conversation, window }: Engine, briefing: Briefing): Note[] {
  const { system } = conversation.start.body;
  const given = givenNext(conversation, window);
  const whole = surroundings(briefing);
  const hash = hashText(whole);
  // Earlier releases marked this note by `seen` alone.
  const announced = given.get(SURROUNDINGS)?.hash ?? announcement(conversation)?.seen?.[0]?.hash;
  const moved: Note = {
    text: `This replaces what you were told of the project's folder and rules.\n${whole}`,
    seen: [{ path: SURROUNDINGS, hash }],
    gives: { key: SURROUNDINGS, hash },
  };
  const parts = briefing.parts.flatMap(({ key, text, tool }): Note[] => {
    if (!text || (tool && !hasTool(conversation, tool))) return [];
    const gives = { key, hash: hashText(text) };
    const told = given.get(key)?.hash;
    return (told ? told === gives.hash : system.includes(`\n\n${text}\n\n`))
      ? []
      : [{ text: `As of now:\n${text}`, gives }];
  });
  return (announced ? announced === hash : system.endsWith(whole)) ? parts : [moved, ...parts];
}

function localDate(now: number): string {
  return new Date(now - new Date(now).getTimezoneOffset() * 60_000).toISOString().slice(0, 10);
}
