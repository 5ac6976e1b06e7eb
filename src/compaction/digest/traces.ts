// What the calls of a range show even when the agent says nothing: lines for the digest that hold no tool output.

import { roleOf } from '../../activity/roles';
import type { Turn } from '../../conversation/turn';
import { commandsOf, commandText, isCheck, outcomeText } from '../ledger/command-facts';
import { type CallRecord, callsOf, inputOf, outputOf } from '../text/passages';
import { shortened } from '../text/quoting';

const NO_MATCH = /^\s*No (?:matches|files|results)\b/i;
const MOST_LISTED = 4;
const MOST_SEARCHES = 12;
const MOST_TODOS = 8;
/** With fewer statements than this, what was searched for is the best account of the work. */
const FEW_STATEMENTS = 6;
const TARGET_LENGTH = 80;

export function traces(turns: readonly Turn[], statements: number): Record<'found' | 'ruledOut' | 'open', string[]> {
  const steps = turns.flatMap(callsOf);
  const searches = steps.filter(({ call, result }) => call.kind === 'search' && result?.outcome === 'ok');
  const empty = searches.filter((step) => /^(?:grep|glob)$/i.test(step.call.tool) && NO_MATCH.test(outputOf(step)));
  const mended = commandsOf(turns).filter(
    (command) => isCheck(command) && command.failure && command.step.result?.outcome === 'ok',
  );
  const fruitful = statements < FEW_STATEMENTS ? searches.filter((step) => !empty.includes(step)) : [];
  return {
    found: [
      ...mended.slice(-2).map(({ step, failure }) => mendedLine(steps, failure!, step)),
      ...listed('Searched for', fruitful.slice(-MOST_SEARCHES).map(searchText)),
    ],
    ruledOut: listed('Nothing matched', empty.slice(-MOST_LISTED).map(searchText)),
    open: listed('To do', openTodos(steps).slice(0, MOST_TODOS)),
  };
}

/** Where a range that ends in mid-work left off. */
export function lastAction(last: Turn): string[] {
  return callsOf(last)
    .slice(-1)
    .map((step) => `Turn ${last.n}: In mid-work. The last call was ${commandText(step)} (${outcomeText(step)}).`);
}

function mendedLine(steps: readonly CallRecord[], failure: CallRecord, pass: CallRecord): string {
  const between = steps.slice(
    steps.findIndex(({ call }) => call === failure.call),
    steps.findIndex(({ call }) => call === pass.call),
  );
  const edited = new Set(between.flatMap(({ call, result }) => (result?.outcome === 'ok' ? (call.writes ?? []) : [])));
  const after = edited.size > 0 && edited.size <= 2 ? `, after edits to ${[...edited].join(' and ')}` : '';
  const passed = pass.call.check === failure.call.check ? '' : `${commandText(pass)} `;
  return `${commandText(failure)} failed at turn ${failure.turn.n} and ${passed}passed at turn ${pass.turn.n}${after}.`;
}

function searchText(step: CallRecord): string {
  const { path, glob, pattern, command } = inputOf(step);
  const sought = [pattern, command].find((each) => typeof each === 'string') ?? step.call.target;
  const place = [path, glob].filter((each) => typeof each === 'string').map((each) => each.split(/[/\\]/).at(-1));
  return `\`${shortened(sought, TARGET_LENGTH)}\`${place.length > 0 ? ` in ${place.join(' ')}` : ''} (turn ${step.turn.n})`;
}

/** From the last to-do list, or from tasks that were made one by one and not closed. */
function openTodos(steps: readonly CallRecord[]): string[] {
  const tasks = new Map<string, unknown>();
  for (const step of steps) {
    const role = roleOf(step.call.tool);
    if (role !== 'setTodos' && role !== 'addTodo' && role !== 'updateTodo') continue;
    const { todos, subject, taskId, status } = inputOf(step);
    if (Array.isArray(todos)) {
      tasks.clear();
      for (const [index, todo] of todos.entries())
        if (todo?.status !== 'completed') tasks.set(`item ${index}`, todo?.content);
    } else if (role === 'addTodo') {
      tasks.set(/#(\w+)/.exec(outputOf(step))?.[1] ?? step.call.id, subject);
    } else if (status === 'completed' || status === 'deleted') {
      tasks.delete(String(taskId));
    }
  }
  return [...tasks.values()].flatMap((text) => (typeof text === 'string' ? [shortened(text, TARGET_LENGTH)] : []));
}

function listed(label: string, texts: readonly string[]): string[] {
  return texts.length > 0 ? [`${label}: ${texts.join('; ')}.`] : [];
}
