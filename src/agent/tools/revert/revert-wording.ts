// What the user reads before and after a revert.

import { plural } from '../../../conversation/format';
import type { RevertPlan, RevertResult } from './revert';

const MOST_LISTED = 12;

type Item = { path: string; reason?: string };

export function describePlan({ files, collisions, unrestorable }: RevertPlan): string {
  const deleted = ({ target }: { target: string | null }): boolean => target === null;
  const restored = ({ target }: { target: string | null }): boolean => target !== null;
  return [
    ...list('Cannot be restored:', unrestorable),
    ...list('Deleted only if you overwrite:', collisions.filter(deleted)),
    ...list('Restored only if you overwrite:', collisions.filter(restored)),
    ...list('Deleted, since the agent created them:', files.filter(deleted)),
    ...list('Restored, keeping your own later changes:', files.filter(restored)),
  ].join('\n\n');
}

export function describeResult(toTurn: number, { restored, deleted, left }: RevertResult): string {
  const done = [
    ...(restored.length > 0 ? [`restored ${plural(restored.length, 'file')}`] : []),
    ...(deleted.length > 0 ? [`deleted ${plural(deleted.length, 'file')}`] : []),
  ];
  const lead =
    done.length > 0
      ? `Reverted to turn ${toTurn}: ${done.join(' and ')}. The agent will be told with your next prompt.`
      : 'No file was reverted.';
  return [lead, ...list('Not taken back:', left)].join('\n');
}

function list(heading: string, items: Item[]): string[] {
  const lines = items.slice(0, MOST_LISTED).map(({ path, reason }) => (reason ? `${path}: ${reason}` : path));
  const more = items.length > MOST_LISTED ? [`and ${plural(items.length - MOST_LISTED, 'other file')}`] : [];
  return items.length > 0 ? [[heading, ...lines, ...more].join('\n')] : [];
}
