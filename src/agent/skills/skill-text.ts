// What the model reads of skills: the list of them, and one that is loaded.

import { dirname } from 'node:path';
import { clip } from '../../conversation/format';
import type { Skill } from './skill-files';

const SHORTEST_DESCRIPTION = 40;
const PLACEHOLDER = /\$ARGUMENTS\[(\d+)\]|\$(\d)(?![\d.,]?\d)|\$ARGUMENTS\b|\$\{CLAUDE_SKILL_DIR\}/g;
const WORD = /"([^"]*)"|'([^']*)'|\S+/g;
const SHELL_LINE = /(?:^|\s)!`|^```!/m;

/** A line each, in at most `room` characters: descriptions are shortened first, and then the last skills left out. */
export function skillList(skills: Skill[], room: number): { lines: string; leftOut: number } {
  const linesAt = (length: number): string[] =>
    skills.map(({ name, description }) => `- ${name}: ${clip(description, length)}`);
  let length = room;
  while (length > SHORTEST_DESCRIPTION && linesAt(length).join('\n').length > room) length = Math.floor(length * 0.9);
  let used = -1;
  const fitting = linesAt(length).filter((line) => (used += line.length + 1) <= room);
  return { lines: fitting.join('\n'), leftOut: skills.length - fitting.length };
}

/** `typed` is what the user wrote after its name. */
export function skillText({ body, absolutePath }: Skill, typed = ''): string {
  const words = [...typed.matchAll(WORD)].map(([word, double, single]) => double ?? single ?? word);
  const text = body.replaceAll(PLACEHOLDER, (placeholder, index?: string, digit?: string) => {
    // With no such argument, `$1` may well belong to a script or a price.
    if (digit) return words[Number(digit)] ?? placeholder;
    if (index) return words[Number(index)] ?? '';
    return placeholder === '$ARGUMENTS' ? typed : dirname(absolutePath);
  });
  return SHELL_LINE.test(body)
    ? `${text}\n\n[The commands marked with ! above were not run. Run those whose output you need.]`
    : text;
}
