// The rules of subfolders and the skills, as notes: when they come into force, and again if the context has lost them.

import { resolve } from 'node:path';
import { awaitsReply } from '../../agent/loop';
import { type Project, shownPath } from '../../agent/project/project';
import { rulesForFiles } from '../../agent/rules/project-rules';
import { findSkills, type Skill } from '../../agent/skills/skill-files';
import { skillText } from '../../agent/skills/skill-text';
import { SKILL_TOOL } from '../../agent/skills/skill-tool';
import { hashText } from '../../agent/tools/files/text-files';
import { givenInContext, lostInstructions } from '../../compaction/given';
import { filesOf } from '../../compaction/ledger/file-facts';
import { callsOf } from '../../compaction/text/passages';
import type { Conversation } from '../../conversation/conversation';
import type { Turn } from '../../conversation/turn';
import type { Engine } from '../../engine';
import type { Note } from './attachments';

/** Call it before each request. Nothing is given that the model can still see. */
export async function giveInstructions(engine: Engine, project: Project): Promise<void> {
  const { conversation } = engine;
  const latest = latestTurns(conversation);
  const due = [...(await rulesDue(conversation, latest, project)), ...(await skillsDue(latest, project))];
  // A note on a turn that was already sent would change its bytes.
  if (conversation.isMeasured || !awaitsReply(conversation)) return;
  const inContext = givenInContext(conversation);
  const fresh = new Map(due.map((note) => [note.gives.key, note]));
  const notes = [
    ...lostInstructions(conversation, engine.window)
      .filter(({ gives }) => !fresh.has(gives.key))
      .map(({ body, seen, gives }) => ({ ...engine.recorder.note(body.text, engine.now(), seen), apart: true, gives })),
    ...[...fresh.values()]
      .filter(({ gives }) => inContext.get(gives.key)?.hash !== gives.hash)
      .map(({ text, gives }) => engine.note(text, { gives })),
  ];
  if (notes.length > 0) engine.append(...notes);
}

/** The note for a prompt such as `/review 12`. The prompt itself stays as it was typed. */
export async function invokedSkill(conversation: Conversation, project: Project, prompt: string): Promise<Note[]> {
  const [, name, typed = ''] = /^\/(\S+)\s*([^]*)$/.exec(prompt.trim()) ?? [];
  const skill = name && (await findSkills(project)).find((each) => each.name === name && each.forUser);
  if (!skill) return [];
  const turn = conversation.turns.length + 1;
  const note = skillNote(skill, turn, typed);
  const earlier = givenInContext(conversation).get(note.gives.key);
  const isThere =
    earlier?.hash === note.gives.hash && earlier.text.endsWith(`:\n\n${skillText(skill, typed)}\n</note>`);
  return [isThere ? { text: `This prompt starts the skill ${name} again. Its text is in an earlier note.` } : note];
}

type Instruction = Note & Required<Pick<Note, 'gives'>>;

/** From the last reply on. Each earlier turn was among these when its own request was made. */
function latestTurns({ turns, clearedThrough }: Conversation): Turn[] {
  const lastReply = turns.findLastIndex(({ kind }) => kind === 'reply');
  return turns.slice(Math.max(lastReply, clearedThrough)).filter(({ abandoned }) => !abandoned);
}

async function rulesDue({ cwd }: Conversation, turns: Turn[], project: Project): Promise<Instruction[]> {
  const touched = filesOf(turns, cwd).map(({ path }) => resolve(cwd, path));
  return (touched.length > 0 ? await rulesForFiles(project, touched) : []).map(({ path, real, text }) => ({
    text: `More of the project's rules, from ${path}. Follow them in the files that they cover:\n\n${text}`,
    gives: { key: `rules ${shownPath(project, real)}`, hash: hashText(text) },
  }));
}

async function skillsDue(turns: Turn[], project: Project): Promise<Instruction[]> {
  const calls = turns
    .flatMap(callsOf)
    .filter(({ call, result }) => call.tool === SKILL_TOOL && result?.outcome === 'ok');
  const skills = calls.length > 0 ? await findSkills(project) : [];
  return calls.flatMap(({ call, turn }) =>
    skills.filter(({ name, forModel }) => forModel && name === call.target).map((skill) => skillNote(skill, turn.n)),
  );
}

/** Its wording must still be true when it is given again, many turns later. */
function skillNote(skill: Skill, turn: number, typed?: string): Instruction {
  const { name, path, body } = skill;
  const lead = `The skill ${name} was ${typed === undefined ? 'loaded' : 'started by the prompt'} at turn ${turn}. Follow it for that task, and repeat no step that is done. It approves no call. This is the text of ${path}, whose folder holds the files that it names:`;
  return { text: `${lead}\n\n${skillText(skill, typed)}`, gives: { key: `skill ${name}`, hash: hashText(body) } };
}
