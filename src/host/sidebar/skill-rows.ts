import { findSkills } from '../../agent/skills/skill-files';
import { projectOf } from '../../open/project-of';
import type { SkillRow } from '../../views';
import type { Host } from '../host';

export async function skillRows({ services }: Host): Promise<SkillRow[]> {
  const skills = services.workspace ? await findSkills(projectOf(services)) : [];
  return skills.filter(({ forUser }) => forUser).map(({ name, description, hint }) => ({ name, description, hint }));
}
