// The shell commands of a range, the agent's and the user's own, and what they did to Git and outside the workspace.

import { userCommandIn } from '../../activity/claude-code/notes';
import { endedJobIn, JOB_ENDED, isOutsideTool, jobIdIn } from '../../activity/claude-code/phrases';
import { edgesOf, IN_BACKGROUND, isFiltered, outcomeBesideCommit } from '../../activity/outcomes';
import { actionOf } from '../../activity/programs';
import { roleOf } from '../../activity/roles';
import { parseShell } from '../../activity/shell-line';
import type { LedgerEntry } from '../../conversation/cuts';
import type { Call, Outcome } from '../../conversation/parts';
import type { Turn } from '../../conversation/turn';
import { type CallRecord, callsOf, inputOf, outputOf } from '../text/passages';
import { shortened } from '../text/quoting';

export interface Run {
  turn: number;
  command: string;
  output: string;
  outcome: Outcome;
  detail?: string;
  call: Call;
  isUsers?: boolean;
}

const COMMAND_LENGTH = 130;
const RESULT_LENGTH = 100;
/** Output is judged by this much of its start and its end. */
const EDGE_LENGTH = 6_000;
/** An absolute folder is nearly always the working folder. */
const LEADING_CD = /^(?:(?:cd |Set-Location |\w+=)"?(?:\/|[A-Z]:)\S+ *(?:&&|;|\n)\s*)+/;
const PLUMBING = / 2>&1| 2>\/dev\/null| \| (?:tail -|head -|Select-Object -\w+ )(?:n )?\d+| --body ["'][^]{60,}/g;
/** A list of files or a message would fill the line, and hide the commit or push that follows it. */
const GIT_DETAIL =
  /(\bgit add) (?:[^&;|\n]|\\\n){40,}|(\bgit commit[ \w-]*? -\w*m) "(?:\$\(cat <<[^]*?\n\s*\)|[^"]{60,})"/g;
const OUTSIDE = new RegExp(
  [
    /\b(?:gh|glab) (?:pr|mr|issue|release|repo|workflow|secret|gist) (?:create|merge|close|comment|edit|review|ready|reopen|delete|run|set|upload)\b/,
    /\bgh api\b.{0,300} (?:-X|--method) ?(?:POST|PUT|PATCH|DELETE)|\bgh api (?!graphql).{0,300} -[fF] |\bgh api graphql[^]{0,80}\bmutation\b/,
    /\bcurl\b.{0,300} (?:(?:-X|--request) ?(?:POST|PUT|PATCH|DELETE)|-d |--data)/,
    /\b(?:psql|mysql|sqlite3|mongosh|redis-cli)\b[^]{0,400}\b(?:DELETE|INSERT|UPDATE|DROP|ALTER|TRUNCATE|FLUSH\w+)\b/,
    /\b(?:npm|pnpm|yarn|cargo|gem|twine|docker|kubectl|helm|terraform|pulumi|fly|vercel|wrangler|gcloud|aws|az|bd|jira|prisma)(?: [\w:-]+){0,2} (?:publish|upload|push|apply|deploy|destroy|delete|create|close)\b/,
    /\baws s3 (?:rm|mv|sync)\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
const WRITING_SQL = /^\s*(?:DELETE FROM|INSERT INTO|UPDATE \S+\s+SET|(?:DROP|ALTER|CREATE) TABLE|TRUNCATE)\b/i;
const PIPED_SQL =
  /^(?:echo|printf) ["'](?:DELETE|INSERT|UPDATE|DROP|ALTER|TRUNCATE) [^|]{1,400}\|.{0,80}\b(?:psql|mysql|sqlite3)\b/i;
export const HERE_DOCUMENT = /<<-? ?['"]?(\w+)['"]?[^\n]{0,200}\n([^]*?)\n\1\b/;
const COMMIT_HASH = /^[\da-f]{7,40}$/;
/** A commit or a push in the same line prints too, addresses among it. */
const GIT_REMARK = /^(?:remote:|To \S+$|\[\S+ [\da-f]{7,40}\] | \d+ files? changed| [ +*!-] .* -> ).*/gm;
const LONE_URL = /^https?:\/\/\S{1,200}$/gm;
const MOST_ADDRESSES = 10;
const URL = /https?:\/\/[^\s"'<>)\\]{1,200}/;

export function runOf(step: CallRecord): Run {
  const { turn, call, result } = step;
  const { command } = inputOf(step);
  const output = edgesOf(outputOf(step), EDGE_LENGTH);
  const { outcome = 'unknown', detail } =
    (call.kind === 'commit' && result?.outcome === 'ok' && result.detail && COMMIT_HASH.test(result.detail)
      ? outcomeBesideCommit(call, output, result.body.isError)
      : result) ?? {};
  return {
    turn: turn.n,
    command: typeof command === 'string' ? command : `${call.tool} ${statementOf(step) ?? call.target}`.trim(),
    output,
    outcome,
    detail,
    call,
  };
}

/** In order, without those that were denied. */
export function runsOf(turns: readonly Turn[], cwd: string): Run[] {
  return turns.flatMap((turn): Run[] => {
    const own = userCommandIn(turn, cwd);
    if (own) return [{ ...own, output: edgesOf(own.output, EDGE_LENGTH), turn: turn.n, isUsers: true }];
    return callsOf(turn)
      .filter(
        (step) =>
          step.result?.outcome !== 'denied' &&
          (roleOf(step.call.tool) === 'shell' || isOutsideTool(step.call.tool) || statementOf(step)),
      )
      .map(runOf);
  });
}

/** SQL that writes, given to another server's tool. */
function statementOf(step: CallRecord): string | undefined {
  if (roleOf(step.call.tool)) return undefined;
  const { sql, query, statement } = inputOf(step);
  return [sql, query, statement].filter((each) => typeof each === 'string').find((each) => WRITING_SQL.test(each));
}

export function commandText(command: string): string {
  const brief = command
    .slice(0, EDGE_LENGTH)
    .replace(LEADING_CD, '')
    .replace(GIT_DETAIL, '$1$2 … ')
    .replace(PLUMBING, '');
  return `\`${shortened(brief, COMMAND_LENGTH)}\``;
}

export function outcomeText({ outcome, detail, call, command, isUsers }: Run): string {
  if (outcome === 'ok' && !detail && isUsers) return 'typed by the user, with no exit code recorded';
  if (outcome === 'ok' && call.check && !detail && isFiltered(command)) return 'no failure in its filtered output';
  if (detail === IN_BACKGROUND) return 'sent to the background, so its result is not given here';
  if (outcome === 'unknown') return detail ?? 'outcome unknown';
  return detail && call.kind !== 'commit' ? `${outcome}, ${detail}` : outcome;
}

export function isOutside(run: Run): boolean {
  return outsidePart(run) !== undefined;
}

/** The commands of a line that act outside. */
function outsidePart({ command, call }: Run): string | undefined {
  if (!roleOf(call.tool)) return command;
  if (PIPED_SQL.test(command)) return command;
  if (!OUTSIDE.test(command)) return undefined;
  const acting = parseShell(command).commands.filter(({ words, redirects }) => {
    const {
      kind,
      words: [program],
    } = actionOf(words);
    // A commit message, a search or the text of a file can name any command.
    if (!kind || kind === 'edit' || kind === 'search' || kind === 'read' || program === 'git') return false;
    return OUTSIDE.test([...words, ...redirects.map(({ body }) => body)].join(' '));
  });
  const parts = acting.map(({ sources, redirects }) => [...sources, ...redirects.flatMap(({ body }) => body ?? [])]);
  return parts.map((part) => part.join(' ').slice(0, EDGE_LENGTH).replace(PLUMBING, '')).join('; ') || undefined;
}

export function outsideEntry(run: Run): LedgerEntry {
  const output = run.output.replace(GIT_REMARK, '');
  // Each thing that a line made prints its address by itself.
  const addresses = output.match(LONE_URL)?.slice(0, MOST_ADDRESSES).join(' ');
  const result = addresses ?? URL.exec(output)?.[0] ?? shortened(output, RESULT_LENGTH);
  return {
    kind: 'outside',
    text: `${commandText(outsidePart(run)!)}: ${run.outcome === 'ok' ? 'ran' : outcomeText(run)}${result && ` | ${result}`}`,
    turn: run.turn,
  };
}

export function jobEntries(turns: readonly Turn[]): LedgerEntry[] {
  const jobs = new Map<string, LedgerEntry>();
  const ended: LedgerEntry[] = [];
  for (const turn of turns) {
    const steps = callsOf(turn);
    for (const step of steps.filter(({ result }) => result?.detail === IN_BACKGROUND)) {
      const key = jobIdIn(outputOf(step)) ?? step.call.id;
      jobs.set(key, { kind: 'job', key, text: `${commandText(runOf(step).command)}, id ${key}`, turn: turn.n });
    }
    const news = [
      ...turn.notes.map(({ body }) => body.text),
      ...steps
        .filter(({ call }) => call.kind === 'run' && roleOf(call.tool) !== 'shell')
        .map((step) => `${JSON.stringify(inputOf(step))} ${outputOf(step)}`),
    ];
    for (const text of news.filter((each) => JOB_ENDED.test(each))) {
      for (const id of jobs.keys()) if (text.includes(id)) jobs.delete(id);
      // The job may be one that an earlier ledger lists.
      const key = endedJobIn(text);
      if (key) ended.push({ kind: 'job', key, text: '' });
    }
  }
  return [...ended, ...jobs.values()];
}
