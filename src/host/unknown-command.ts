// A mistyped command must not be paid for as a prompt. A prompt can begin with a path too, so it is held back only once.

import { findSkills } from '../agent/skills/skill-files';
import { projectOf } from '../open/project-of';
import type { Host } from './host';

const heldBack = new WeakMap<Host, string>();

export async function refuseUnknownCommand(host: Host, text: string): Promise<void> {
  const isSentAgain = heldBack.get(host) === text;
  heldBack.delete(host);
  const name = /^\s*\/([^\s/]*)(?:\s|$)/.exec(text)?.[1];
  if (name === undefined || isSentAgain) return;
  const skill = (await findSkills(projectOf(host.services))).find((each) => each.name === name);
  if (skill?.forUser) return;
  heldBack.set(host, text);
  const why = skill ? `Only the agent can load the skill ${name}.` : `No command or skill is named /${name}.`;
  throw new Error(`${why} Send this again if it is meant as a prompt.`);
}
