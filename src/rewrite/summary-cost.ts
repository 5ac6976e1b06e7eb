// What a request for a summary sends, and what it is expected to cost.

import type { CacheModel } from '../cache/cache-model';
import type { Catalog } from '../models/catalog';
import { type SummarySubject, summaryWords } from '../compaction/instructions';
import { type Context, indexFrom, ORIGIN } from '../conversation/context';
import type { Range } from '../conversation/parts';
import { rangeTokens } from '../conversation/range';
import { unansweredCalls } from '../conversation/turn';
import { usageOf } from '../cache/bills';

/** The instruction that follows the context. */
const INSTRUCTION_TOKENS = 400;
/** A summary is dense with names and paths, at about 2.5 characters a token. */
const TOKENS_PER_WORD = 2.5;
/** A guess, as no live summary has been measured: the model thinks for as long as it then writes, within these bounds. */
const THINKING = { least: 500, most: 2_000 };

/** The context up to the range's end, or further where that is cached anyway. It leaves out calls that are still running. */
export function summarizerContext(cache: CacheModel, range: Range, now: number): Context {
  return cache.conversation.context.slice(0, summarizerEnd(cache, range, now) + 1);
}

/** What is sure to be alive is read from the cache. The rest is about to be squashed, so it is not written to it. */
export function summarizerDollars(
  cache: CacheModel,
  subject: SummarySubject,
  now: number,
  sentThrough = subject.to,
): number | undefined {
  const { conversation, catalog } = cache;
  const end = summarizerEnd(cache, { ...subject, to: sentThrough }, now);
  const tokens = conversation.baseTokens + (conversation.context[end] ?? ORIGIN).end;
  const cacheRead = Math.min(cache.longest(now)?.tokens ?? 0, tokens);
  return dollarsFor(catalog, conversation.model, summaryWords(conversation, subject), tokens - cacheRead, cacheRead);
}

/** For a request that sends the range alone, after `baseTokens` of system prompt and tools. */
export function uncachedSummarizerDollars(
  { conversation, catalog }: CacheModel,
  subject: SummarySubject,
  { model, baseTokens }: { model: string; baseTokens: number },
): number | undefined {
  const input = baseTokens + rangeTokens(conversation, subject);
  return dollarsFor(catalog, model, summaryWords(conversation, subject), input, 0);
}

function summarizerEnd(cache: CacheModel, range: Range, now: number): number {
  const { context } = cache.conversation;
  const end = Math.max(indexFrom(context, range.to + 1) - 1, cache.longest(now)?.index ?? -1);
  const last = context[end];
  return last?.kind === 'turn' && unansweredCalls(last.turn).length > 0 ? end - 1 : end;
}

function dollarsFor(
  catalog: Catalog,
  model: string,
  words: number,
  input: number,
  cacheRead: number,
): number | undefined {
  const written = words * TOKENS_PER_WORD;
  const thinking = catalog.info(model).adaptiveThinking
    ? Math.min(Math.max(written, THINKING.least), THINKING.most)
    : 0;
  return catalog.dollars(
    model,
    usageOf({ cacheRead, cacheWrite: 0 }, '5m', input + INSTRUCTION_TOKENS, written + thinking),
  );
}
