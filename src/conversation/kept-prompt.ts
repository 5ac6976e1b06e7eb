// A conclusion as people see it: with the prompt that it keeps in front of it.

import { textOf } from './blocks';
import type { Conversation } from './conversation';
import type { Squash } from './cuts';

export function sizeWithPrompt(
  conversation: Conversation,
  squash: Pick<Squash, 'from' | 'tokens' | 'keepsPrompt'>,
): number {
  return squash.tokens + (squash.keepsPrompt ? conversation.turn(squash.from)!.tokens : 0);
}

export function promptsOf(conversation: Conversation, squash: Squash): string[] {
  const kept = squash.keepsPrompt ? [textOf(conversation.turn(squash.from)!.event.body.content)] : [];
  return [...kept, ...squash.body.prompts.map(({ text }) => text)];
}
