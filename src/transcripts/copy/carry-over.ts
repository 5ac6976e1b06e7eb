// Our own events that a copy cannot hold in its lines, made again for the copy's turn numbers.

import type { LogEvent } from '../../conversation/events';
import type { Range } from '../../conversation/parts';
import type { Fold } from '../folding/fold';
import { pinsOutsideConclusions } from './extras';

/** Pins, waiting squashes, dismissed ranges and the bounds of episodes. */
export function carriedOver(original: Fold, copy: Fold): LogEvent[] {
  const { conversation } = original;
  const moved = turnMap(original, copy);
  const last = copy.conversation.turns.length;
  const rangeOf = ({ from, to }: Range): Range[] => {
    const turns = conversation.turnsIn({ from, to }).flatMap(({ n }) => moved.get(n) ?? []);
    return turns.length > 0 ? [{ from: turns[0]!, to: turns.at(-1)! }] : [];
  };
  const at = conversation.events.at(-1)!.at;
  let id = copy.conversation.nextId;
  return [
    ...pinsOutsideConclusions(conversation).flatMap((pin) => {
      const turn = pin.text === undefined ? !conversation.conclusionAt(pin.turn) && moved.get(pin.turn) : last;
      return turn ? [{ ...pin, id: id++, turn }] : [];
    }),
    ...[...conversation.proposals.values()].flatMap((each) =>
      rangeOf(each).map((range) => ({ ...each, ...range, body: each.body, id: id++ })),
    ),
    ...conversation.dismissed.flatMap(rangeOf).map(({ from, to }) => ({ type: 'dismiss' as const, at, from, to })),
    ...[...conversation.episodeStarts].flatMap(([n, starts]) =>
      moved.has(n) && !conversation.conclusionAt(n)
        ? [{ type: 'episode' as const, at, turn: moved.get(n)!, starts }]
        : [],
    ),
  ];
}

/** A kept line has its uuid in both. The two ends of a conclusion go to those of the conclusion with its call. */
function turnMap(original: Fold, copy: Fold): Map<number, number> {
  const moved = new Map<number, number>();
  for (const { id, turn } of copy.steps) {
    const place = original.thread.places.get(id);
    const from = (place?.owner ?? place?.step)?.turn;
    if (from && !moved.has(from)) moved.set(from, turn!);
  }
  const written = new Map(copy.conversation.conclusions.map((each) => [each.squash.body.callId, each]));
  for (const { from, to, squash } of original.conversation.conclusions) {
    const same = written.get(squash.body.callId);
    if (same) moved.set(from, same.from).set(to, same.to);
  }
  return moved;
}
