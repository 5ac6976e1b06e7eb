// The rules that Always adds. A rule is stored as it is shown, so its text says how far it reaches.

import { actionOf } from '../../activity/programs';
import type { ShellCommand, ShellRedirect } from '../../activity/shell-line';
import { programName } from './program-name';

/** One command of a line that must be allowed before the line runs unasked. */
export interface Need {
  /** Absent when no rule can cover it. */
  rule?: string;
  /** Set when the rule leaves the arguments open. */
  words?: readonly string[];
}

/** The same words destroy or publish something different each time, or act as another user. */
const NEVER =
  /^((sudo|doas|su|pkexec|runas|rm|rmdir|unlink|del|rimraf|shred|truncate|dd|kill|pkill|killall) |git (.* )?(push|reset|clean|restore|checkout (.* )?(--|\.|-f)|stash (drop|clear)) )/;
/** A longer one would be approved unread. */
const LONGEST_EXACT = 200;

export function openNeed(stem: string, words: readonly string[]): Need {
  return { rule: `${stem} …`, words };
}

/**
 * `pipeline` ends in the command, since what is piped in can decide what it does.
 * `folder` is relative to the workspace, and undefined when it is not certain.
 */
export function exactNeed(
  pipeline: readonly ShellCommand[],
  words: readonly string[],
  folder: string | undefined,
): Need {
  const hasHereDocument = pipeline.some(({ redirects }) => redirects.some(({ body }) => body !== undefined));
  if (hasHereDocument || folder === undefined) return {};
  const quoted = /^[\w./-]+$/.test(folder) ? folder : JSON.stringify(folder);
  const text = `${folder === '.' ? '' : `cd ${quoted} && `}${pipeline.map(written).join(' | ')}`;
  if (text.length > LONGEST_EXACT || text.includes('\n')) return {};
  const isRefused = [words, actionOf(words).words].some(([program = '', ...args]) =>
    NEVER.test(`${[programName(program), ...args].join(' ')} `),
  );
  return isRefused ? {} : { rule: `exactly: ${text}` };
}

/** A stored rule of bare words is a prefix. It counts only for commands that would be offered an open rule. */
export function isMet({ rule, words }: Need, rules: readonly string[]): boolean {
  return rules.some((each) => each === rule || (words && each.split(' ').every((word, at) => word === words[at])));
}

/** It joins or drops output, or gives no input. */
export function isHarmless({ operator, target }: ShellRedirect): boolean {
  return operator === '>&' ? /^[12]$/.test(target) : target === '/dev/null' && !operator.startsWith('<<');
}

function written({ assignments, sources, redirects }: ShellCommand): string {
  const kept = redirects.filter((redirect) => !isHarmless(redirect)).map(({ source }) => source);
  return [...assignments, ...sources, ...kept].join(' ');
}
