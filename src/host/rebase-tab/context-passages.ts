// Parts of the context as the tab shows them: the very text that is sent, in order.

import { indexFrom, withoutKeptPrompts } from '../../conversation/context';
import type { Squash } from '../../conversation/cuts';
import { oneLine } from '../../conversation/format';
import { promptsOf } from '../../conversation/kept-prompt';
import type { Range } from '../../conversation/parts';
import { formatRange } from '../../conversation/range';
import type { OpenConversation } from '../../open/open-conversation';
import type { Detail, Passage } from '../../rebase-protocol';
import { turnBody } from '../sidebar/bodies';

const CALL_LABEL_LENGTH = 160;

export function turnPassages(open: OpenConversation, n: number): Passage[] {
  const { text, calls, notes, images } = turnBody(open, n);
  const words = [text, ...images.map(() => '[image]')].filter(Boolean).join('\n');
  const isPrompt = open.conversation.turn(n)!.kind === 'prompt';
  const said: Passage = {
    kind: isPrompt ? 'prompt' : 'reply',
    label: `${isPrompt ? 'You' : 'Agent'} · ${n}`,
    text: words,
  };
  return [
    ...(words ? [said] : []),
    ...calls.map(({ tool, input, output, path }): Passage => {
      return { kind: 'call', label: oneLine(`${n} ${tool} ${path ?? input}`, CALL_LABEL_LENGTH), text: input, output };
    }),
    ...notes.map(notePassage),
  ];
}

/** What stands before and after a conclusion's summary. */
export function aroundSummary(prompts: string[], ledger: string): Pick<Detail, 'passages' | 'rest'> {
  return {
    passages: prompts.map((text, index) => ({ kind: 'prompt', label: index === 0 ? 'Your words' : undefined, text })),
    rest: ledger ? [{ kind: 'record', label: 'Ledger, copied by code', text: ledger }] : [],
  };
}

export function conclusionPassages({ conversation }: OpenConversation, squash: Squash): Passage[] {
  const { passages, rest } = aroundSummary(promptsOf(conversation, squash), squash.body.ledger);
  const label = `${squash.trim ? 'Words and calls' : 'Summary'} of turns ${formatRange(squash)}`;
  return [
    ...passages,
    { kind: 'record', label, text: squash.body.summary },
    ...rest,
    ...(squash.body.given ?? []).map(notePassage),
  ];
}

function notePassage(text: string): Passage {
  return { kind: 'note', label: 'Note', text };
}

/** The first `limit` turns and conclusions of a range, as they stand. */
export function standingPassages(
  open: OpenConversation,
  { from, to }: Range,
  limit: number,
): { passages: Passage[]; moreTurns: number } {
  const { context } = open.conversation;
  const segments = withoutKeptPrompts(context.slice(indexFrom(context, from), indexFrom(context, to + 1)));
  return {
    passages: segments
      .slice(0, limit)
      .flatMap((segment) =>
        segment.kind === 'turn'
          ? turnPassages(open, segment.first)
          : conclusionPassages(open, segment.conclusion.squash),
      ),
    moreTurns: Math.max(0, segments.length - limit),
  };
}
