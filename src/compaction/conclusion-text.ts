// A finished conclusion: what the model sees of it, and whether it is worth applying.

import { sizeWithPrompt } from '../conversation/kept-prompt';
import type { Conversation } from '../conversation/conversation';
import type { Squash } from '../conversation/cuts';
import { formatTokens } from '../conversation/format';
import { covers } from '../conversation/history';
import { formatRange, rangeTokens } from '../conversation/range';
import { unansweredCalls } from '../conversation/turn';
import { wordsOf } from './text/passages';

/** A squash that frees less costs more in cache than it can give back, and invites another. */
const LEAST_FREED_TOKENS = 200;
const LEAST_FREED_SHARE = 0.1;

export type ConclusionParts = Pick<Squash, 'from' | 'keepsPrompt' | 'body'>;

/** All the text that the model sees in place of the range. */
export function conclusionText(conversation: Conversation, { from, keepsPrompt, body }: ConclusionParts): string {
  const prompts = [...keptPrompt(conversation, from, keepsPrompt), ...body.prompts.map(({ text }) => text)];
  return [...prompts, body.summary, body.ledger, ...(body.given ?? [])].filter(Boolean).join('\n\n');
}

/** Why this squash is not worth applying, or undefined if it is. The user's edit of a conclusion may grow it. */
export function shrinkProblem(conversation: Conversation, squash: Squash): string | undefined {
  const existing = conversation.conclusionAt(squash.from);
  const isSameRange = existing !== undefined && covers(existing, squash);
  const isEdit = isSameRange && squash.author !== 'agent' && squash.reason === undefined;
  // The turn that asks for the squash may join it. It holds the summary, and must not count as freed.
  const isJoined = unansweredCalls(conversation.turn(squash.to)).some(({ id }) => id === squash.body.callId);
  const freed = { from: squash.from, to: squash.to - Number(isJoined) };
  const range = `${freed.from === freed.to ? 'Turn' : 'The range'} ${formatRange(freed)}`;
  if (
    isSameRange &&
    existing.squash.body.summary === squash.body.summary &&
    existing.squash.body.ledger === squash.body.ledger
  )
    return `${range} is already squashed into this very conclusion. Change the summary, or choose a longer range.`;
  const before = isEdit
    ? conversation.turnsIn(squash).reduce((sum, { tokens }) => sum + tokens, 0)
    : rangeTokens(conversation, freed);
  const after = sizeWithPrompt(conversation, squash);
  if (before - after >= Math.max(LEAST_FREED_TOKENS, before * LEAST_FREED_SHARE)) return undefined;
  const state = isSameRange && !isEdit ? 'is already squashed, to' : 'takes';
  const gain = after >= before ? 'would not shrink the context' : 'would free too little';
  return `${range} ${state} ${formatTokens(before)} tokens and this conclusion takes ${formatTokens(after)}, so the squash ${gain}. Choose a longer range, or shorten the summary.`;
}

export function keptPrompt(conversation: Conversation, from: number, isKept: boolean): string[] {
  const turn = conversation.turn(from);
  return isKept && turn ? [wordsOf(turn), ...turn.notes.map((note) => note.body.text)] : [];
}
