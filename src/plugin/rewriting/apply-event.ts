// Turns a rewrite into the client's rows, and records it in the transcript, from which every reader then learns of it.

import { expectedBill, rebuiltByClient } from '../../cache/forecast';
import type { HistoryEvent } from '../../conversation/events';
import { formatTokens } from '../../conversation/format';
import type { Engine } from '../../engine';
import { describeRewrite } from '../../rewrite/commit';
import type { FedLog } from '../../transcripts/folding/fed-log';
import type { Client } from '../client/claude-client';
import type { Row } from '../client/mod-api';
import { userRow } from './built-rows';
import { rowsAfter } from './rows-after';

/** A row's data can have 100,000 characters once it is escaped. */
const PART_LENGTH = 40_000;
const UNDO_LIMITS = 'text, calls and results, but not thinking, images or reminders';

/** The conversation at the moment at which the client asks for its new context. */
export interface Compacting {
  engine: Engine;
  log: FedLog;
  rows: readonly Row[];
  /** What rides on the last row, and the model has yet to read. */
  news: readonly string[];
}

export interface Applied {
  rows: Row[];
  /** What was done, for the user. */
  report: string;
}

export async function applyEvent(
  client: Client,
  { engine, log, rows: before, news }: Compacting,
  planned: HistoryEvent,
): Promise<Applied> {
  const at = engine.now();
  const event = { ...planned, at };
  if (event.type === 'rewrite') event.expected = expectedBill(engine.cache, event, at);
  const rows = rowsAfter(before, log, event);
  if (!rows.includes(before.at(-1)!)) rows.push(...news.map(userRow));
  const applied = { rows, report: reportOf(engine, event, 'done') };
  const json = JSON.stringify(event);
  // Half of a character is no text that a row can hold, so parts end between characters.
  const texts = json.match(new RegExp(`[^]{1,${PART_LENGTH}}`, 'gu'))!;
  for (const [part, text] of texts.entries()) {
    const { deny } = await client.record({ part, parts: texts.length, text });
    if (deny) throw new Error(`It could not be recorded in the transcript: ${deny}`);
  }
  return applied;
}

export function reportOf(engine: Engine, event: HistoryEvent, stage: 'asked' | 'done'): string {
  const { conversation, window } = engine;
  const after = rebuiltByClient(conversation, conversation.contextAfter(event));
  const sized = (tokens: number): string => `${formatTokens(tokens)} (${Math.round((100 * tokens) / window)}%)`;
  const sizes = `The context goes from ${sized(conversation.contextTokens)} to about ${sized(after.tokens)} of ${formatTokens(window)} tokens.`;
  if (event.type !== 'rewrite')
    return `${stage === 'done' ? 'Took' : 'Taking'} back the ${describeRewrite(conversation.history.undo!.cause)}: its ${UNDO_LIMITS}. ${sizes}`;
  return `${stage === 'done' ? 'Applied' : 'Applying'} the ${describeRewrite(event)}. The other turns stay. ${sizes} "/squash undo" brings back the ${UNDO_LIMITS}.`;
}
