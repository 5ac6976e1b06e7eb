// What the agent was working to: plans, to-do items, skills and folder rules.

import { rulesIn } from '../../activity/claude-code/notes';
import { approvedPlanIn } from '../../activity/claude-code/phrases';
import { roleOf } from '../../activity/roles';
import type { LedgerEntry } from '../../conversation/cuts';
import { EDITED_PLAN, type Turn } from '../../conversation/turn';
import { isTodoTool } from '../notable-turns';
import { type CallRecord, inputOf, outputOf } from '../text/passages';
import { bothEnds, item, opening, shortened } from '../text/quoting';
import { commandText, type Run } from './runs';
import { WHOLE_PLAN_LENGTH } from './copied-prompts';
import { recordsIn } from './replies';

const TITLE_LENGTH = 100;
const TODO_LENGTH = 300;
const WHOLE_RULES_LENGTH = 16_000;
const ISSUE_LENGTH = 900;
const READS_ISSUE = /^(?:(?:gh|glab|jira) issue view|bd show) [^\s;&|]+/;
const BLANK_LINES = /\n\s*\n/g;
const SKILL_KEY = 'skill ';

export function planEntries(steps: readonly CallRecord[]): LedgerEntry[] {
  const plans = steps.filter(({ call }) => roleOf(call.tool) === 'proposePlan');
  const approved = plans.findLast(({ result }) => result?.outcome === 'ok');
  // A section keeps its last entries, and the approved plan must be among them.
  return plans
    .toSorted((a, b) => Number(a === approved) - Number(b === approved))
    .map((step) => {
      const { plan } = inputOf(step);
      const text = (approvedPlanIn(outputOf(step)) ?? (typeof plan === 'string' ? plan : '')).trim();
      const entry = { kind: 'plan' as const, turn: step.turn.n };
      if (step === approved && step.result?.body.said?.some(({ label }) => label === EDITED_PLAN))
        return {
          ...entry,
          key: 'approved',
          text: 'Edited and approved by the user: their version stands with their prompts',
        };
      if (step === approved)
        return {
          ...entry,
          key: 'approved',
          text: 'Approved by the user',
          quote: opening(text.replace(BLANK_LINES, '\n'), WHOLE_PLAN_LENGTH),
        };
      const fate = {
        ok: 'Approved, before a later plan',
        denied: 'Not approved as proposed',
        failed: 'Proposed',
        unknown: 'Proposed, with no answer seen',
      };
      return {
        ...entry,
        text: `${fate[step.result?.outcome ?? 'unknown']}: ${shortened(text.split('\n', 1)[0]!.replace(/^#+ /, ''), TITLE_LENGTH)}`,
      };
    });
}

export function isTodoCall({ call }: CallRecord): boolean {
  return isTodoTool(call.tool);
}

/** From the last to-do list, and from tasks that were made one by one. A closed one has no text. */
export function todoEntries(steps: readonly CallRecord[], from: number): LedgerEntry[] {
  const tasks = new Map<string, Record<string, unknown>>();
  const done = steps.filter(({ result }) => result?.outcome === 'ok');
  for (const step of done.filter(({ call }) => roleOf(call.tool) !== 'setTodos')) {
    const input = inputOf(step);
    const id = String(
      (input['taskId'] as string | number | undefined) ?? /#(\w+)/.exec(outputOf(step))?.[1] ?? step.call.id,
    );
    tasks.set(id, { status: 'pending', ...('taskId' in input && tasks.get(id)), ...input, turn: step.turn.n });
  }
  const entries = [...tasks].flatMap(([id, { subject, description, status, turn }]): LedgerEntry[] => {
    const entry = { kind: 'todo' as const, key: id, turn: Number(turn) };
    if (status === 'completed' || status === 'deleted') return [{ ...entry, text: '' }];
    return subject
      ? [
          {
            ...entry,
            text: shortened(
              `#${id} [${String(status)}] ${[subject, description].filter(Boolean).join(': ')}`,
              TODO_LENGTH,
            ),
          },
        ]
      : [];
  });
  const list = done.findLast(({ call }) => roleOf(call.tool) === 'setTodos');
  if (!list) return entries;
  const open = recordsIn(inputOf(list)['todos']).filter(({ status }) => status !== 'completed');
  const quote = open
    .map(({ status, content }) => item(`[${String(status)}] ${shortened(String(content), TODO_LENGTH)}`))
    .join('\n');
  // An earlier turn or conclusion would be the last word on a list that it left open.
  const before = done.findLast(({ call, turn }) => call.openTodos !== undefined && turn.n < from);
  const closed = before?.call.openTodos ? `None is left: ${list.call.target}` : '';
  return [
    ...entries,
    {
      kind: 'todo',
      key: 'list',
      text: quote ? `The list, with ${list.call.target}` : closed,
      quote,
      turn: list.turn.n,
    },
  ];
}

/** A skill or a slash command is taken to be in force until the next prompt, and a folder's rules for good. */
export function rulesEntries(turns: readonly Turn[]): LedgerEntry[] {
  const lastPrompt = turns.findLast(({ kind }) => kind === 'prompt');
  return turns.flatMap((turn) =>
    turn.notes.flatMap(({ body, gives }, index): LedgerEntry[] => {
      // The text follows the conclusion whole, so the ledger only names it.
      if (gives) return /^(?:rules|skill) /.test(gives.key) ? [{ kind: 'rules', key: gives.key, text: gives.key }] : [];
      const isCommand =
        turn === lastPrompt && index === 0 && /^\/[\w:-]+(?: |$)/.test(turn.event.title) && !body.text.startsWith('<');
      const rules =
        rulesIn(body.text) ??
        (isCommand ? { path: turn.event.title.split(' ')[0]!, text: body.text, isSkill: true } : undefined);
      if (!rules) return [];
      const { path, text, isSkill } = rules;
      const entry: LedgerEntry = {
        kind: 'rules',
        key: isSkill ? SKILL_KEY + path : path,
        text: path,
        quote: opening(text.replace(BLANK_LINES, '\n'), WHOLE_RULES_LENGTH),
        turn: turn.n,
      };
      return [turn.n < (lastPrompt?.n ?? 0) ? afterPrompt(entry) : entry];
    }),
  );
}

export function isSkillEntry({ kind, key = '' }: LedgerEntry): boolean {
  return kind === 'rules' && key.startsWith(SKILL_KEY);
}

/** An entry as it stands once another prompt has come. */
export function afterPrompt(entry: LedgerEntry): LedgerEntry {
  return isSkillEntry(entry) && entry.quote
    ? { ...entry, text: `${entry.text}, loaded before the last prompt`, quote: undefined }
    : entry;
}

/** Where the task is an issue, the prompt gives only its number. Its ends hold the request and what is linked to it. */
export function issueEntries(runs: readonly Run[]): LedgerEntry[] {
  return runs.flatMap(({ command, output, outcome, turn }) => {
    const key = outcome === 'ok' ? READS_ISSUE.exec(command)?.[0] : undefined;
    const text = key ? output.replace(/\s*\n\s*/g, '\n').trim() : '';
    return text
      ? {
          kind: 'issue',
          key,
          text: commandText(command),
          quote: text.length > ISSUE_LENGTH ? bothEnds(text, ISSUE_LENGTH) : text,
          turn,
        }
      : [];
  });
}
