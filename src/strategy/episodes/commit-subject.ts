// The subject of the commit or pull request that a call made.

import { type CallRecord, inputOf, outputOf } from '../../compaction/text/passages';
import { wordCount } from './requests';

const REPORTED = /^\[[^\]\n]{1,200} [\da-f]{7,40}\] (.+)/m;
/** The first line of a quoted message or of a here-document, for when the output was silenced or cut. */
const GIVEN =
  /\b(?:commit|(pr) create)\b.{0,200}?(?:\s(?:-[a-z]*m|--message|--title)[ =]?(?:"(?!\$\()([^"\n]+)|'([^'\n]+))|<<-?\s?['"]?\w+['"]?.*\n(.+))/;
/** These repeat the subject of earlier work. */
const REWORKS = /\bcommit\b.{0,80} --(?:amend|fixup|squash)\b|\b(?:rebase|cherry-pick) --continue/;

/** Undefined unless it says what was done: "wip" does not. */
export function subjectOf(record: CallRecord): string | undefined {
  const { command } = inputOf(record);
  if (typeof command !== 'string' || REWORKS.test(command)) return undefined;
  const [, request, ...messages] = GIVEN.exec(command) ?? [];
  const given = messages.find(Boolean);
  const subject = REPORTED.exec(outputOf(record))?.[1] ?? (request && given ? `PR: ${given}` : given);
  return subject && wordCount(subject) >= 3 ? subject.replace(/^[\s\p{Extended_Pictographic}\uFE0F]+/u, '') : undefined;
}
