// The shell commands of a range, the agent's and the user's own, and what they did to Git and outside the workspace.

import { userCommandIn } from '../../activity/claude-code/notes';
import { JOB_ENDED, jobIdIn, OUTSIDE_TOOL } from '../../activity/claude-code/phrases';
import { IN_BACKGROUND } from '../../activity/outcomes';
import { roleOf } from '../../activity/roles';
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
// oxlint-disable-next-line no-control-regex
const COLOUR = /\u001B\[[\d;]*m/g;
const OUTSIDE = new RegExp(
  [
    /\b(?:gh|glab) (?:pr|mr|issue|release|repo|workflow|secret|gist) (?:create|merge|close|comment|edit|review|ready|reopen|delete|run|set|upload)\b/,
    /\bgh api\b.{0,300} (?:-X|--method) ?(?:POST|PUT|PATCH|DELETE)|\bgh api (?!graphql).{0,300} -[fF] |\bgh api graphql[^]{0,80}\bmutation\b/,
    /\bcurl\b.{0,300} (?:(?:-X|--request) ?(?:POST|PUT|PATCH|DELETE)|-d |--data)/,
    /\b(?:psql|mysql|sqlite3|mongosh|redis-cli)\b[^]{0,400}\b(?:DELETE|INSERT|UPDATE|DROP|ALTER|TRUNCATE|FLUSH\w+)\b/,
    /\b(?:npm|pnpm|yarn|cargo|gem|twine|docker|kubectl|helm|terraform|pulumi|fly|vercel|wrangler|gcloud|aws|az|bd|jira)(?: [\w:-]+){0,2} (?:publish|upload|push|apply|deploy|destroy|delete|create|close)\b/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'i',
);
export const HERE_DOCUMENT = /<<-? ?['"]?(\w+)['"]?[^\n]{0,200}\n([^]*?)\n\1\b/;
const URL = /https?:\/\/[^\s"'<>)\\]{1,200}/;

export function runOf(step: CallRecord): Run {
  const { turn, call, result } = step;
  const { command } = inputOf(step);
  const whole = outputOf(step);
  const output =
    whole.length > 2 * EDGE_LENGTH ? `${whole.slice(0, EDGE_LENGTH)}\n${whole.slice(-EDGE_LENGTH)}` : whole;
  return {
    turn: turn.n,
    command: typeof command === 'string' ? command : `${call.tool} ${call.target}`.trim(),
    output: output.replace(COLOUR, ''),
    outcome: result?.outcome ?? 'unknown',
    detail: result?.detail,
    call,
  };
}

/** In order, without those that were denied. */
export function runsOf(turns: readonly Turn[], cwd: string): Run[] {
  return turns.flatMap((turn): Run[] => {
    const own = userCommandIn(turn, cwd);
    if (own) return [{ ...own, turn: turn.n, isUsers: true }];
    return callsOf(turn)
      .filter(
        ({ call, result }) =>
          result?.outcome !== 'denied' && (roleOf(call.tool) === 'shell' || OUTSIDE_TOOL.test(call.tool)),
      )
      .map(runOf);
  });
}

export function commandText(command: string): string {
  return `\`${shortened(command.slice(0, 1_000).replace(LEADING_CD, '').replace(PLUMBING, ''), COMMAND_LENGTH)}\``;
}

export function outcomeText({ outcome, detail, call, command }: Run): string {
  if (outcome === 'ok' && call.check && !detail && isFiltered(command)) return 'no failure in its filtered output';
  if (detail === IN_BACKGROUND) return 'sent to the background';
  if (outcome === 'unknown') return detail ?? 'outcome unknown';
  return detail && call.kind !== 'commit' ? `${outcome}, ${detail}` : outcome;
}

/** Such a line ends as its filter does, and the filter may drop every sign of a failure. */
export function isFiltered(command: string): boolean {
  return /\| *(?:e?grep|rg|wc|awk|sed|Select-String)\b/.test(command);
}

export function isOutside({ command, call }: Run): boolean {
  // A commit message or a search can name any command.
  if (call.kind === 'edit' || call.kind === 'search' || call.kind === 'read') return false;
  return (
    OUTSIDE_TOOL.test(call.tool) ||
    OUTSIDE.test(command.replace(/\bgit commit\b[^]*?(?:\nEOF|$)/, '').slice(0, EDGE_LENGTH))
  );
}

export function outsideEntry(run: Run): LedgerEntry {
  const result = URL.exec(run.output)?.[0] ?? shortened(run.output, RESULT_LENGTH);
  const start = run.command.search(/\b(?:gh|glab) (?:pr|mr|issue) create/);
  return {
    kind: 'outside',
    text: `${commandText(run.command.slice(Math.max(start, 0)))}: ${run.outcome === 'ok' ? 'ran' : outcomeText(run)}${result && ` | ${result}`}`,
    turn: run.turn,
  };
}

export function jobEntries(turns: readonly Turn[]): LedgerEntry[] {
  const jobs = new Map<string, LedgerEntry>();
  for (const turn of turns) {
    const steps = callsOf(turn);
    for (const step of steps.filter(({ result }) => result?.detail === IN_BACKGROUND)) {
      const key = jobIdIn(outputOf(step)) ?? step.call.id;
      jobs.set(key, { kind: 'job', key, text: `${commandText(runOf(step).command)}, id ${key}`, turn: turn.n });
    }
    const news =
      jobs.size > 0
        ? [
            ...turn.notes.map(({ body }) => body.text),
            ...steps.map((step) => `${JSON.stringify(step.call.writes ?? inputOf(step))} ${outputOf(step)}`),
          ]
        : [];
    for (const text of news.filter((each) => JOB_ENDED.test(each)))
      for (const id of jobs.keys()) if (text.includes(id)) jobs.delete(id);
  }
  return [...jobs.values()];
}
