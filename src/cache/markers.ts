// Spends the four cache markers. A marker writes an entry, brings an old one within reach, or keeps one alive.

import { type Context, indexFrom, ORIGIN } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import type { Lifetime, Marker, RequestEvent } from '../conversation/events';
import { firstDifference } from '../conversation/history';
import { isAnswer } from '../conversation/turn';
import type { CacheModel } from './cache-model';
import { READINGS } from './entries';
import { cheaperLifetime } from './pauses';

const MAX_MARKERS = 4;
/** A marker looks back over 20 positions. Ours are counted from heads, so a few are left to spare. */
const REACH = 16;
/** How far back to look for the latest prompt. */
const PROMPT_SEARCH = 500;

export interface MarkerOptions {
  purpose: RequestEvent['purpose'];
  /** What is sent, when that is not the conversation's whole context. */
  context?: Context;
  /** The first turn of the range that is likeliest to be squashed. */
  likelyCut?: number;
  /** False when the user refused to pay for their pauses: every entry then lives five minutes. */
  upkeep: boolean;
}

export function placeMarkers(cache: CacheModel, now: number, options: MarkerOptions): Marker[] {
  const { conversation } = cache;
  const { purpose, likelyCut, context = conversation.context } = options;
  const positionsAt = (index: number): number => (context[index] ?? ORIGIN).positions;
  const tokensAt = (index: number): number => conversation.baseTokens + (context[index] ?? ORIGIN).end;
  const end = purpose === 'agent' ? context.length - 1 : requestEnd(context, context.length - 1);
  const sure = cache.longest(now, { context, through: end });

  // Both readings' entries, even once bills have settled it: a wrong guess must not cost the whole prefix.
  const outOfReach = READINGS.toReversed().flatMap((reading) => {
    const hit = cache.longest(now, { context, through: end, reading });
    return hit && positionsAt(end) - positionsAt(hit.index) > REACH ? [hit.index] : [];
  });
  // Past the hit, a marker writes an entry at the cut. Before it, a marker can only renew one that is still alive.
  const serving = (turn: number | undefined): number[] => {
    if (turn === undefined) return [];
    const through = requestEnd(context, Math.min(lastKept(context, turn), end));
    const index = through > (sure?.index ?? -1) ? through : cache.longest(now, { context, through })?.index;
    return index === undefined ? [] : [index];
  };
  const cuts = standingCuts(conversation, context);
  const wanted = [end, ...outOfReach, ...serving(likelyCut), -1, ...cuts.flatMap(serving)];
  const indexes = [...new Set(wanted)].slice(0, MAX_MARKERS).toSorted((a, b) => a - b);

  const size = tokensAt(end);
  const mayChoose = options.upkeep && purpose === 'agent';
  const written = mayChoose ? cheaperLifetime(cache, now, size, size - (sure?.tokens ?? 0), { context }) : '5m';
  // One-hour markers must come first. Up to an entry that is read anyway they cost nothing.
  const lastHour = indexes.findLast((index) => {
    const entry = cache.longest(now, { context, through: index });
    return (entry?.index === index ? entry.lifetime : index > (sure?.index ?? -2) && written) === '1h';
  });
  return indexes.map((index) => {
    const lifetime: Lifetime = lastHour !== undefined && index <= lastHour ? '1h' : '5m';
    return { key: (context[index] ?? ORIGIN).key, turn: context[index]?.first ?? 0, tokens: tokensAt(index), lifetime };
  });
}

/** The last segment that a squash from this turn leaves as it is. A prompt at its start is kept byte for byte. */
export function lastKept(context: Context, turn: number, keepsPrompt = true): number {
  const index = indexFrom(context, turn);
  const segment = context[index];
  const isKept = keepsPrompt && segment?.first === turn && segment.kind === 'turn' && segment.turn.kind === 'prompt';
  return isKept ? index : index - 1;
}

/** The nearest segment, from this one back, that ends on a user message. Only there can a request end. */
function requestEnd(context: Context, from: number): number {
  for (let index = from; index >= 0; index--) {
    const segment = context[index]!;
    if (segment.kind === 'conclusion' || !isAnswer(segment.turn) || segment.turn.notes.length > 0) return index;
  }
  return -1;
}

/** Where the context is likely to be cut even with no advice: the latest prompt, the end of the last conclusion, and an undo. */
function standingCuts({ history, conclusions }: Conversation, context: Context): (number | undefined)[] {
  const prompt = context
    .slice(-PROMPT_SEARCH)
    .findLast((segment) => segment.kind === 'turn' && segment.turn.kind === 'prompt');
  const last = conclusions.at(-1);
  const undone = history.undo && firstDifference(history.layout, history.undo.layout);
  return [prompt?.first, last && last.to + 1, undone === Infinity ? undefined : undone];
}
