// What the notes of a transcript's turns tell: instructions that were loaded, and commands that the user ran.

import { textOf } from '../../conversation/blocks';
import type { Call } from '../../conversation/parts';
import type { Turn } from '../../conversation/turn';
import { describeCall } from '../describe-call';
import { type DescribedOutcome, describeOutcome } from '../outcomes';

/** Each opens a note. A path and a colon end the line, and the whole text follows. */
export const FOLDER_RULES = 'Folder rules ';
export const LOADED_SKILL = 'Loaded skill ';

export interface UserCommand extends DescribedOutcome {
  command: string;
  /** What the command does, described as a call would be. It is in no message. */
  call: Call;
  output: string;
}

const OUTPUT_TAG = /<\/?bash-std(?:out|err)>/g;
/** The client records no exit code. */
const REFUSAL = /^(?:fatal|error): |command not found/m;

/** A shell command that the user ran with `!`. It is a prompt, and its output is a note on it. */
export function userCommandIn(turn: Turn, cwd: string): UserCommand | undefined {
  if (turn.kind !== 'prompt' || !turn.event.title.startsWith('!')) return undefined;
  const note = turn.notes.find(({ body }) => body.text.startsWith('<bash-std'));
  if (!note) return undefined;
  const command = textOf(turn.event.body.content).slice(1).trim();
  const output = note.body.text.replace(OUTPUT_TAG, '\n').trim();
  const call = describeCall({ type: 'tool_use', id: `user_${turn.n}`, name: 'bash', input: { command } }, cwd);
  return { command, call, output, ...describeOutcome(call, output, !call.check && REFUSAL.test(output)) };
}

const LOADED = new RegExp(
  `^(?:<system-reminder>\\s*)?(?:Base directory for this skill: (.+)|${LOADED_SKILL}(.+):|(?:${FOLDER_RULES}|Contents of (?=.+\\.md))(.+?)(?: \\(.*\\))?:)\\r?\\n`,
);

/** A skill or a folder's rules, from the note that loaded them. */
export function rulesIn(note: string): { path: string; text: string; isSkill: boolean } | undefined {
  const [head, folder, skill, rules] = LOADED.exec(note) ?? [];
  if (!head) return undefined;
  const text = note
    .slice(head.length)
    .replace(/<\/system-reminder>\s*$/, '')
    .trim();
  return { path: skill ?? rules ?? `${folder}${folder!.includes('\\') ? '\\' : '/'}SKILL.md`, text, isSkill: !rules };
}
