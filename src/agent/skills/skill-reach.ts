// A skill of the user's own lies outside the workspace, and so do the files that it tells the agent to read.

import { givenInContext } from '../../compaction/given';
import { followLinks, isWithin, type Place } from '../tools/places';
import type { ToolContext } from '../tools/tool';
import { findSkills } from './skill-files';

/** Never true of a secret file, or of a link that leads out of the skill's folder. */
export async function isFileOfLoadedSkill({ conversation, project }: ToolContext, place: Place): Promise<boolean> {
  if (!place.outside || place.secret || !project) return false;
  const given = givenInContext(conversation);
  for (const { name, personalFolder } of await findSkills(project()))
    if (personalFolder && given.has(`skill ${name}`) && isWithin(await followLinks(personalFolder), place.real))
      return true;
  return false;
}
