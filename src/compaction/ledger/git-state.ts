// The branch, the commits and the pushes that a range's commands show. Git itself is never asked.

import { NOT_PUSHED } from '../../activity/outcomes';
import { actionOf } from '../../activity/programs';
import { isScratch } from '../../activity/project-paths';
import { parseShell } from '../../activity/shell-line';
import type { LedgerEntry } from '../../conversation/cuts';
import type { Turn } from '../../conversation/turn';
import { shortened } from '../text/quoting';
import { changedSince, errorLines } from './check-results';
import type { FileFact } from './file-facts';
import { commandText, HERE_DOCUMENT, outcomeText, type Run } from './runs';

const SUBJECT_LENGTH = 100;
const CHANGES_HISTORY =
  /\b(?:commit|push|pull|merge|rebase|reset|revert|cherry-pick|stash|tag|checkout|switch|restore)\b/;
const ONLY_LISTS =
  /^(?:stash (?:list|show)|tag(?: (?:-l|-n|--list|--sort|--contains|--points-at).*)?$|merge-|commit-)|--dry-run/;
const THROWAWAY_REPOSITORY = /^(?=[^]*\bgit (?:init|clone)\b)(?=[^]*(?:mktemp|\/tmp\/))/;
const COMMITTED = /^\[([^\]\n]{1,200}?)(?: \(root-commit\))? ([\da-f]{7,40})\] (.*)/gm;
const BRANCH =
  /^(?:On branch |Switched to (?:a new )?branch '|Already on '|Successfully rebased and updated refs\/heads\/)([^\s']*[^\s'.])|^\[([^\s\]]+) (?:\(root-commit\) )?[\da-f]{7,40}\] |^## (\S+?)\.\.\.\S/gm;
const PUSH_RESULT = /^ [ +*!-] .*\S -> \S.*|^Everything up-to-date/gm;
const MOVES_BRANCH = /^(?:checkout|switch) (?!.*(?:-- |\.[a-z]{1,5}$|\.$))/;
const REWRITES_HISTORY = /^(?:rebase|reset .*(?:HEAD[~^]|--hard \S|--soft))/;
/** Such a status speaks of another folder, or of part of this one. */
const NARROW_STATUS = /\bcd |\bgit -C |\bstatus(?: -\S+)* [\w./]+(?![\w./>])/;
const STANDING = /^Your branch (?:is|and) .*|^nothing to commit, working tree clean/gm;

export function gitEntries(turns: readonly Turn[], runs: readonly Run[], files: readonly FileFact[]): LedgerEntry[] {
  const entries: LedgerEntry[] = [];
  let branch: LedgerEntry | undefined;
  let commit: LedgerEntry | undefined;
  let pushNews = '';
  let isRewritten = false;
  for (const run of runs.filter(
    ({ command }) => /\b(?:git|gh) /.test(command) && !THROWAWAY_REPOSITORY.test(command),
  )) {
    const { turn, output, command } = run;
    const add = (text: string, key?: string): LedgerEntry =>
      entries[entries.push({ kind: 'git', key, text, turn }) - 1]!;
    const first = entries.length;
    const actions = gitActions(command);
    const commits = actions.some((each) => /^(?:commit|cherry-pick|revert)/.test(each))
      ? [...output.matchAll(COMMITTED)]
      : [];
    for (const [, on, hash, subject] of commits)
      commit = add(
        `Commit ${hash} on ${on}${run.isUsers ? ', by the user' : ''}: ${shortened(subject!, SUBJECT_LENGTH)}`,
      );
    const quiet = commits.length === 0 && run.outcome === 'ok' ? quietCommit(run, actions) : undefined;
    if (quiet) commit = add(quiet);
    const hasCommitted = commits.length > 0 || quiet !== undefined;
    if (hasCommitted) pushNews = 'no later push was seen';
    const rest = actions.filter((each) => !hasCommitted || !each.startsWith('commit'));
    if (rest.length > 0) {
      const pushes = rest.some((each) => each.startsWith('push'));
      const isRefused = pushes && NOT_PUSHED.test(output);
      const updates = pushes && !isRefused ? (output.match(PUSH_RESULT) ?? []).slice(-2) : [];
      // A push that shows its result went through, whatever failed after it.
      const outcome = isRefused ? 'failed' : updates.length > 0 ? 'ok' : run.outcome;
      const shown = outcome === 'failed' ? errorLines(run, 1) : updates;
      // In a line of several commands, a failure may be that of another.
      const ending =
        outcome === 'ok'
          ? 'ran'
          : outcome === 'failed'
            ? 'was in a call that failed'
            : `was called: ${outcomeText(run)}`;
      add(
        [
          `${rest.map((each) => commandText(`git ${each}`)).join(', ')} ${run.isUsers ? `${ending}, typed by the user` : ending}`,
          ...shown.map((line) => shortened(line, SUBJECT_LENGTH)),
        ].join(' | '),
        // Only the last move counts, so that a search through branches does not crowd out the commits.
        rest.every((each) => MOVES_BRANCH.test(each)) ? 'move' : undefined,
      );
      // A reset that is listed after the commit would seem to undo it.
      if (hasCommitted && actions.at(-1)!.startsWith('commit')) entries.splice(first, 0, entries.pop()!);
      // It may have been made all the same, so the commit before it is no longer known to be the last.
      if (rest.some((each) => each.startsWith('commit')) && run.outcome !== 'failed') commit = undefined;
      const placeOf = (verb: string): number => actions.findLastIndex((each) => each.startsWith(verb));
      if (pushNews && placeOf('push') > placeOf('commit'))
        pushNews = outcome === 'failed' ? 'no later push was seen to succeed' : '';
    }
    const lastChange = actions.findLast((each) => each.startsWith('commit') || REWRITES_HISTORY.test(each));
    // A later call may be on another branch, so only the commit's own line is sure to concern it.
    if (hasCommitted) isRewritten = REWRITES_HISTORY.test(lastChange ?? '');
    // What a status said does not outlast a push or a pull.
    if (branch && actions.length > 0) branch.text = branch.text.split(' | ', 1)[0]!;
    const shown = [...output.matchAll(BRANCH)].at(-1)?.slice(1).find(Boolean);
    const asked = /^(?:cd \S+ && )?git (?:branch --show-current|rev-parse --abbrev-ref HEAD)/.test(command)
      ? /^[\w./-]+$/.exec(output.split('\n', 1)[0]!.trim())?.[0]
      : undefined;
    // A quiet checkout names no branch, but the one that was seen before it is no longer sure.
    if (actions.some((each) => MOVES_BRANCH.test(each))) branch = { kind: 'git', key: 'branch', text: '', turn };
    const standing = actions.length === 0 && !NARROW_STATUS.test(command) ? (output.match(STANDING) ?? []) : [];
    if (shown ?? asked)
      branch = {
        kind: 'git',
        key: 'branch',
        text: [`Branch last seen: ${shown ?? asked}`, ...standing.slice(0, 2)].join(' | '),
        turn,
      };
  }
  if (commit) {
    const rewritten = isRewritten && 'a rebase or reset in the same call may have replaced it';
    commit.since = [rewritten, pushNews, changedSince(commit.turn!, files)].filter(Boolean).join('; ');
  }
  branch = recordedBranch(turns, branch?.turn) ?? branch;
  return branch ? [...entries, branch] : entries;
}

/** Not every client keeps it up to date, so it overrules what a command showed only by changing after that. */
function recordedBranch(turns: readonly Turn[], shownAt = 0): LedgerEntry | undefined {
  const replies = turns.flatMap(({ event }) => (event.type === 'reply' && event.branch ? event : []));
  const last = replies.at(-1);
  const changedAfter = replies.findLast(({ branch }) => branch !== last?.branch)?.turn ?? 0;
  if (!last || last.branch === 'HEAD' || changedAfter < shownAt) return undefined;
  return { kind: 'git', key: 'branch', text: `Branch last seen: ${last.branch}`, turn: last.turn };
}

/** A commit that printed no line of its own. A log in the same call may give its hash. */
function quietCommit({ command, output }: Run, actions: readonly string[]): string | undefined {
  const action = actions.findLast((each) => each.startsWith('commit'));
  if (!action) return undefined;
  const message = / -\w*m (.+)/.exec(action)?.[1] ?? HERE_DOCUMENT.exec(command.slice(command.indexOf('commit')))?.[2];
  const subject = message?.split('\n', 1)[0];
  const hash = subject && output.split('\n').find((line) => /^[\da-f]{7,40} /.test(line) && line.includes(subject));
  return `${commandText(`git ${subject ? 'commit' : action}`)} ran${subject ? `: ${shortened(hash || subject, SUBJECT_LENGTH)}` : ''}`;
}

/** What follows `git` in each command that changes the history, the branch or the files. */
function gitActions(line: string): string[] {
  if (!CHANGES_HISTORY.test(line)) return [];
  return parseShell(line).commands.flatMap((command) => {
    const { words } = actionOf(command.words);
    if (words[1] === '-C' && (words[2]?.startsWith('$') || isScratch(`${words[2]}/`))) return [];
    const verb = words.findIndex(
      (word, index) => index > 0 && !word.startsWith('-') && !/^-[cC]$/.test(words[index - 1]!),
    );
    const action = words
      .slice(verb)
      .join(' ')
      .replace(/(?:\$\(cat <<.*|@')?\n(.*)[^]*/, (whole, line: string) => (whole.startsWith('\n') ? '' : line));
    return words[0] === 'git' && CHANGES_HISTORY.exec(action)?.index === 0 && !ONLY_LISTS.test(action) ? action : [];
  });
}
