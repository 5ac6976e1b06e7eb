import type { Cut } from './cuts';
import type { LogEvent } from './events';
import type { Range } from './parts';
import type { Turn } from './turn';

/** Why an event cannot follow this many turns. */
export function placeProblem(
  event: LogEvent,
  turns: number,
  kindOf: (n: number) => Turn['kind'] | undefined,
): string | undefined {
  switch (event.type) {
    case 'start':
      return 'a log has only one start';
    case 'prompt':
    case 'reply':
      return event.turn === turns + 1 ? undefined : `turn ${event.turn} follows turn ${turns}`;
    case 'toolStarted':
    case 'toolResult':
      return kindOf(event.turn) === 'reply' ? undefined : `turn ${event.turn} is not a reply`;
    case 'note':
    case 'stop':
    case 'episode':
      return missingTurn([event.turn], turns);
    case 'pin':
      return event.turn === 0 && event.text !== undefined ? undefined : missingTurn([event.turn], turns);
    case 'rewrite':
      return event.cuts.map((cut) => cutProblem(cut, turns)).find(Boolean);
    case 'proposal':
    case 'dismiss':
      return rangeProblem(event, turns);
    case 'rewind':
      return missingTurn([...event.abandoned, ...event.revived], turns);
    case 'request':
    case 'undo':
    case 'redo':
    case 'unpin':
    case 'withdraw':
    case 'settings':
    case 'dropThinking':
      return undefined;
  }
}

function cutProblem(cut: Cut, turns: number): string | undefined {
  if (cut.type === 'squash') return rangeProblem(cut, turns);
  return cut.type === 'clear' && cut.through ? missingTurn([cut.through], turns) : undefined;
}

function rangeProblem({ from, to }: Range, turns: number): string | undefined {
  return from > to ? 'its range runs backwards' : missingTurn([from, to], turns);
}

function missingTurn(named: readonly number[], turns: number): string | undefined {
  const missing = named.find((n) => n < 1 || n > turns);
  return missing === undefined ? undefined : `there is no turn ${missing}`;
}
