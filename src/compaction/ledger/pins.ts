import type { Conversation } from '../../conversation/conversation';
import type { LedgerEntry } from '../../conversation/cuts';
import type { PinEvent } from '../../conversation/events';
import { wordsOf } from '../text/passages';
import { notesText, turnText } from '../text/turn-text';

export const PINNED_PROMPT = 'A prompt, which is whole above';

/** Pins word for word, in turn order. With `promptsCopied`, a pinned prompt's words stand elsewhere, and are its key. */
export function pinEntries(
  conversation: Conversation,
  pins: readonly PinEvent[],
  promptsCopied: boolean,
): LedgerEntry[] {
  return pins
    .toSorted((a, b) => a.turn - b.turn)
    .flatMap(({ turn: n, text }): LedgerEntry[] => {
      const turn = conversation.turn(n);
      if (text !== undefined) return [{ kind: 'pin', text: 'A note', quote: text, turn: n }];
      if (!turn) return [];
      if (turn.kind === 'prompt' && promptsCopied)
        return [{ kind: 'pin', key: wordsOf(turn), text: PINNED_PROMPT, quote: notesText(turn).join('\n'), turn: n }];
      return [
        { kind: 'pin', text: turn.kind === 'prompt' ? 'A prompt' : 'A reply', quote: turnText(turn, false), turn: n },
      ];
    });
}
