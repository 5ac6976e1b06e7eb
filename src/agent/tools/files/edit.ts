// The edit and write tools.

import { relative } from 'node:path';
import type { Conversation } from '../../../conversation/conversation';
import { plural } from '../../../conversation/format';
import type { ToolInput } from '../definitions';
import { countPlaceholders, Hider, PLACEHOLDER } from '../secrets/hiding';
import { changeOf } from './line-changes';
import { textOutput } from '../tool-output';
import { concernOf, followLinks, type Place } from '../places';
import { holdsAny } from '../secrets/api-key-redaction';
import { lostSource } from './repeated-lines';
import { SeenFiles } from './seen';
import { hashText, MAX_TEXT_BYTES, readEditable, withoutBom } from './text-files';
import type { PreparedCall, Workspace } from '../workspace';
import { missingFolders } from './whole-write';

const TOO_LARGE = `The result would be over ${MAX_TEXT_BYTES / 1e6} MB. Make a file of that size with a command.`;

export async function prepareEdit(
  workspace: Workspace,
  conversation: Conversation,
  place: Place,
  input: ToolInput<'edit'> | ToolInput<'write'>,
): Promise<PreparedCall> {
  const { path, absolute } = place;
  const before = await readEditable(workspace.files, absolute);
  if (before === undefined) {
    if (!('content' in input)) throw new Error(`There is no file ${path}. Find it with glob, or create it with write.`);
  } else {
    const seen = conversation.reader(SeenFiles).hashOf(path);
    if (!seen) throw new Error(`You have not read ${path}. Read it before you change it.`);
    if (seen !== hashText(before)) throw new Error(`${path} has changed since you read it. Read it again.`);
    const lost = lostSource(conversation, path, seen);
    if (lost)
      throw new Error(`Your last read of ${path} points at turn ${lost}, which you no longer have. Read it again.`);
  }
  const written = 'content' in input ? input.content : input.new_string;
  const hider = await Hider.load(workspace.secrets());
  const after = 'content' in input ? rewritten(before, written) : replaced(before!, unhidden(before!, input, hider));
  if (Buffer.byteLength(after) > MAX_TEXT_BYTES) throw new Error(TOO_LARGE);
  const heldKey = holdsAny(before, workspace.secrets());
  if (countPlaceholders(written) > 0) refusePlaceholder(before ?? '', after, hider);

  const edit = { path, before: before ?? null, after };
  const change = changeOf(path, before ?? '', after);
  return {
    tool: 'content' in input ? 'write' : 'edit',
    access: 'edit',
    subject: path,
    place,
    concern: concernOf(place, 'edit'),
    edit,
    change,
    async run() {
      if ((await readEditable(workspace.files, absolute)) !== before)
        throw new Error(`${path} changed while this edit waited, so nothing was written. Read it again.`);
      const root = await followLinks(workspace.cwd);
      const folders = (await missingFolders(place.real)).map((folder) => relative(root, folder));
      await workspace.files.write(absolute, after);
      // The editor may format a file as it saves it.
      const saved = (await workspace.files.read(absolute)) ?? after;
      const made = saved === after ? change : changeOf(path, before ?? '', saved);
      const size = made.added === undefined ? '' : ` (+${made.added} -${made.removed})`;
      const formatted = saved === after ? '' : ' The editor reformatted it on saving.';
      return {
        ...textOutput(`${before === undefined ? 'Created' : 'Edited'} ${path}${size}.${formatted}`),
        changes: [made],
        seen: [{ path, hash: hashText(saved) }],
        // A snapshot goes into the log, where the key must never be.
        snapshots:
          heldKey || holdsAny(saved, workspace.secrets())
            ? undefined
            : [{ ...edit, folder: workspace.cwd, after: saved, ...(folders.length > 0 && { madeFolders: folders }) }],
      };
    },
  };
}

/** A file may hold a placeholder as its own text, but gains none, and none stands where a secret was. */
function refusePlaceholder(before: string, after: string, hider: Hider): void {
  const kept = new Set(hider.secretsIn(after));
  const keepsSecrets = hider.secretsIn(before).every((secret) => kept.has(secret));
  if (keepsSecrets && countPlaceholders(after) <= countPlaceholders(before)) return;
  throw new Error(
    'A "[redacted …]" placeholder stands for a key that you cannot see, and writing it would destroy the key or pass for it. Edit around it, or ask the user to copy the value.',
  );
}

/** A placeholder in `old_string` matches the secret that it stands for, so that the agent can take one out of a file. */
function unhidden(text: string, input: ToolInput<'edit'>, hider: Hider): ToolInput<'edit'> {
  const old = withEnding(input.old_string, '\n');
  const plain = withEnding(text, '\n');
  if (countPlaceholders(old) === 0 || plain.includes(old)) return input;
  const escape = (part: string): string => part.replace(/[^\w\s]/g, '\\$&');
  const anySecret = `(?:${[...new Set(hider.secretsIn(plain).map(escape)), '(?!)'].join('|')})`;
  const matches = new Set(plain.match(new RegExp(old.split(PLACEHOLDER).map(escape).join(anySecret), 'g')));
  if (matches.size > 1)
    throw new Error('old_string matches several different hidden values. Add lines around it until it is unique.');
  return { ...input, old_string: [...matches][0] ?? old };
}

function rewritten(before: string | undefined, content: string): string {
  if (!before) return content;
  const bom = before.startsWith('\uFEFF') ? '\uFEFF' : '';
  return bom + withEnding(withoutBom(content), endingOf(before));
}

/** Matches whatever the line endings are, and leaves every byte outside the matches alone. */
function replaced(text: string, input: ToolInput<'edit'>): string {
  const plain = withEnding(text, '\n');
  const old = withEnding(input.old_string, '\n');
  if (old === withEnding(input.new_string, '\n'))
    throw new Error('old_string and new_string are the same, so nothing would change.');
  const first = plain.indexOf(old);
  if (first < 0) throw new Error(`old_string is not in the file. ${nearMiss(plain, old)}`);
  const parts = plain.split(old);
  if (!input.replace_all && plain.includes(old, first + 1)) {
    const times = plural(Math.max(2, parts.length - 1), 'time');
    throw new Error(`old_string occurs ${times}. Add lines around it until it is unique, or set replace_all.`);
  }
  if ((parts.length - 1) * input.new_string.length > MAX_TEXT_BYTES) throw new Error(TOO_LARGE);

  let position = 0;
  const take = (length: number): string => {
    const start = position;
    for (let taken = 0; taken < length; taken++) position += text.startsWith('\r\n', position) ? 2 : 1;
    return text.slice(start, position);
  };
  const usual = endingOf(text);
  return parts
    .map(
      (part, index) =>
        (index === 0 ? '' : withEnding(input.new_string, endingOf(take(old.length)) ?? usual)) + take(part.length),
    )
    .join('');
}

function nearMiss(text: string, old: string): string {
  const opening = old.trim().split('\n', 1)[0]!.trim();
  const line = opening ? text.split('\n').findIndex((each) => each.includes(opening)) + 1 : 0;
  return line > 0
    ? `Its first line is at line ${line}: read from there, and copy the text exactly, whitespace included.`
    : 'Read the file again and copy the text exactly, without line numbers.';
}

/** The ending that most lines have. */
function endingOf(text: string): string | undefined {
  const lines = text.split('\n').length - 1;
  if (lines === 0) return undefined;
  return (text.split('\r\n').length - 1) * 2 > lines ? '\r\n' : '\n';
}

function withEnding(text: string, ending: string | undefined): string {
  return ending ? text.replace(/\r?\n/g, ending) : text;
}
