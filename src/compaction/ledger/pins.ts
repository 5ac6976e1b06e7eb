import type { Conversation } from '../../conversation/conversation';
import type { PinEvent } from '../../conversation/events';
import { fenced } from '../text/quoting';
import { notesText, turnHeading, turnText } from '../text/turn-text';

/** Pins word for word, in turn order. With `promptsCopied`, a pinned prompt's words stand elsewhere. */
export function pinsText(conversation: Conversation, pins: readonly PinEvent[], promptsCopied: boolean): string[] {
  const texts = pins
    .toSorted((a, b) => a.turn - b.turn)
    .flatMap(({ turn: n, text }) => {
      if (text !== undefined) return [`Note pinned at turn ${n}\n${fenced(text)}`];
      const turn = conversation.turn(n);
      if (!turn) return [];
      if (turn.kind === 'prompt' && promptsCopied)
        return [[`${turnHeading(turn)}, whole above`, ...notesText(turn)].join('\n')];
      return [`${turnHeading(turn)}\n${turnText(turn, false)}`];
    });
  return [...new Set(texts)];
}
