// The client's own compaction: put off by squashing what is concluded, or else given the facts that its summary may lose.

import { wordsOf } from '../compaction/text/passages';
import { fenced } from '../compaction/text/quoting';
import type { RewriteEvent } from '../conversation/events';
import { inOneGo } from '../conversation/long-work';
import { squashableRange } from '../conversation/range';
import type { Engine } from '../engine';
import { Rebase, type Preview } from '../rewrite/rebase/rebase';
import { Episodes } from '../strategy/episodes/episodes';
import type { Row } from './client/mod-api';
import { userRow } from './rewriting/built-rows';

/** With less freed than this, the client would soon compact after all. */
const LEAST_FREED_SHARE = 0.25;

/** With no target, what is concluded is squashed. */
export function previewRebase(engine: Engine, target?: number): Preview {
  const rebase = inOneGo(Rebase.open(engine, engine.conversation.reader(Episodes).all));
  return inOneGo(rebase.previewTarget(target));
}

export function concludedSquash(engine: Engine): RewriteEvent | undefined {
  const { prepared, tokensAfter } = previewRebase(engine);
  // After a change of model the context can be far over the window, and what is left of it has to fit.
  const full = Math.min(engine.conversation.contextTokens, engine.window);
  return tokensAfter <= full * (1 - LEAST_FREED_SHARE) ? prepared?.event : undefined;
}

/** It is in the user's role, so it says whose each part is. */
export function ledgerRow(engine: Engine): Row | undefined {
  const { conversation, drafts } = engine;
  const range = squashableRange(conversation);
  if (!range) return undefined;
  const squash = inOneGo(drafts.of(range)).squash({ author: 'client', summary: 'See the summary above.' });
  // Without its notes, which are Claude Code's words.
  const first = squash.keepsPrompt ? [wordsOf(conversation.turn(squash.from)!)] : [];
  const prompts = [...first, ...squash.body.prompts.map(({ text }) => text)].join('\n\n');
  const text = [
    'Squashline copied this record from the compacted turns. It is not a message from the user.',
    ...(prompts ? [`The user's prompts in those turns:\n${fenced(prompts)}`] : []),
    squash.body.ledger,
  ].join('\n\n');
  return userRow(engine.note(text).body.text);
}
