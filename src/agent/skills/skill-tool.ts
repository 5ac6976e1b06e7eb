import * as z from 'zod';
import { defineTool } from '../tools/tool';
import { textOutput } from '../tools/tool-output';
import { findSkills } from './skill-files';
import { skillList } from './skill-text';

export const SKILL_TOOL = 'skill';
const LIST_LENGTH = 20_000;

/** The text is not in the result, which the model takes as data and a squash drops. The runner gives it in a note. */
export const skillTool = defineTool({
  name: SKILL_TOOL,
  schema: z
    .strictObject({ name: z.string().max(200).optional() })
    .describe("Load a skill's instructions before doing a task that it covers. With no name, list all skills."),
  async prepare({ name }, { project }) {
    const all = project ? await findSkills(project()) : [];
    const skills = all.filter(({ forModel }) => forModel);
    const said = (text: string) => async () => textOutput(text);
    if (!name) {
      const { lines, leftOut } = skillList(skills, LIST_LENGTH);
      const text = leftOut > 0 ? `${lines}\n${leftOut} more are left out.` : lines || 'There are no skills.';
      return { access: 'read', subject: 'skills', run: said(text) };
    }
    const skill = all.find((each) => each.name === name);
    if (!skill) throw new Error(`There is no skill named "${name}". Call ${SKILL_TOOL} with no name to list them.`);
    if (!skill.forModel) throw new Error(`Only the user can start ${name}, by typing /${name}.`);
    return { access: 'read', subject: name, run: said(`${name} is loaded. Its text is in a note, below or earlier.`) };
  },
});
