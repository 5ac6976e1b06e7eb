// Ranges of a recorded conversation, and the names from each that the agent went on to use.
// Names are found by this file's own patterns, so that the product's scanner does not mark its own work.

import { valuesOf } from '../../src/compaction/text/passages';
import { textOf } from '../../src/conversation/blocks';
import { Conversation } from '../../src/conversation/conversation';
import type { Range } from '../../src/conversation/parts';
import { isAnswer, type Turn } from '../../src/conversation/turn';

const RANGE_SIZES = [50_000, 120_000];
const LATER_REQUESTS = 20;
const WORDS_AROUND = 8;
const PATH = /[\w.-]*\w\.(?:go|[jt]sx?|py|exs?|heex|rs|md|json|ya?ml|toml|sh|html|css|swift)\b/g;
const IDENTIFIER = /\b(?=\w*(?:[a-z][A-Z]|[a-zA-Z]_[a-zA-Z]))[A-Za-z_]\w{5,79}\b/g;

function written(turn: Turn): string {
  if (turn.kind === 'prompt') return '';
  return turn.event.body.content
    .flatMap((block) => (block.type === 'tool_use' ? valuesOf(block.input) : []))
    .join('\n');
}

export function wholeText(turn: Turn): string {
  const results = turn.kind === 'reply' ? turn.results.map(({ body }) => textOf(body.content)) : [];
  return [textOf(turn.event.body.content), written(turn), ...results, ...turn.notes.map(({ body }) => body.text)].join(
    '\n',
  );
}

export function namesIn(text: string): string[] {
  return [...(text.match(PATH) ?? []), ...(text.replace(PATH, ' ').match(IDENTIFIER) ?? [])];
}

const namesByTurn = new WeakMap<Turn, Set<string>>();

export function namesOf(turn: Turn): Set<string> {
  if (!namesByTurn.has(turn)) namesByTurn.set(turn, new Set(namesIn(wholeText(turn))));
  return namesByTurn.get(turn)!;
}

/** Ranges laid end to end, once cut wherever the size is reached, and once carried on to the next answer. */
export function rangesOf(conversation: Conversation): Range[] {
  const turns = conversation.turnsIn({ from: 1, to: conversation.turns.length });
  return RANGE_SIZES.flatMap((size) =>
    [false, true].flatMap((atAnswer) => {
      const ranges = [];
      let from = 1;
      let tokens = 0;
      for (const turn of turns) {
        tokens += turn.tokens;
        if (tokens < size || turn.kind === 'prompt' || (atAnswer && !isAnswer(turn))) continue;
        ranges.push({ from, to: turn.n });
        from = turn.n + 1;
        tokens = 0;
      }
      return ranges;
    }),
  );
}

/** The turns up to one, with no recorded compaction, so that the product cannot see what came later. */
export function until(whole: Conversation, to: number): Conversation {
  // A start of its own, so that nothing found in another range is remembered.
  const past = new Conversation({ ...whole.start });
  for (const turn of whole.turns.slice(0, to)) {
    for (const event of [turn.event, ...(turn.kind === 'reply' ? turn.results : []), ...turn.notes]) past.apply(event);
    Object.assign(past.turn(turn.n)!, { tokens: turn.tokens, abandoned: turn.abandoned });
  }
  return past;
}

/** Names that the agent put in a later call and can have had only from the range, each with the words around that use. */
export function neededLater(whole: Conversation, range: Range): Map<string, string> {
  const inside = new Set(whole.turnsIn(range).flatMap((turn) => [...namesOf(turn)]));
  for (const turn of whole.turnsIn({ from: 1, to: range.from - 1 }))
    for (const name of namesOf(turn)) inside.delete(name);
  const needed = new Map<string, string>();
  let requests = 0;
  for (const turn of whole.turnsIn({ from: range.to + 1, to: whole.turns.length })) {
    if (turn.kind === 'reply' && ++requests > LATER_REQUESTS) break;
    const text = written(turn);
    for (const name of namesIn(text)) {
      if (!inside.has(name) || needed.has(name)) continue;
      const [before = '', after = ''] = text.split(name);
      const words = (part: string): string[] => part.match(/\w+/g) ?? [];
      needed.set(name, [...words(before).slice(-WORDS_AROUND), ...words(after).slice(0, WORDS_AROUND)].join(' '));
    }
    for (const name of namesOf(turn)) inside.delete(name);
  }
  return needed;
}
