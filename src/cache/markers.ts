// Spends the four cache markers. A marker writes an entry, or brings an old one within reach.

import { type Context, indexFrom, ORIGIN, type Segment } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import type { RequestEvent } from '../conversation/events';
import { firstDifference } from '../conversation/history';
import type { Lifetime, Marker } from '../conversation/parts';
import { isAnswer } from '../conversation/turn';
import type { CacheModel } from './cache-model';
import { REACH } from './client-marker';
import { prefixAt, RENEWALS } from './entries';
import { cheaperLifetime, CUT_CHANCES } from './pause-odds';

const MAX_MARKERS = 4;
const SYSTEM = -1;
/** How many segments back to look for the latest prompt. */
const PROMPT_SEARCH = 500;

export interface MarkerOptions {
  purpose: RequestEvent['purpose'];
  /** What is sent, when that is not the conversation's whole context. */
  context?: Context;
  /** The first turn of the range that is likeliest to be squashed. By default, the turn after the last conclusion. */
  likelyCut?: number;
  /** False when the user refused to pay for their pauses: every new entry then lives five minutes. */
  upkeep: boolean;
}

export function placeMarkers(cache: CacheModel, now: number, options: MarkerOptions): Marker[] {
  const { conversation } = cache;
  const { conclusions, clearedThrough, baseTokens } = conversation;
  const {
    purpose,
    context = conversation.context,
    likelyCut = (conclusions.at(-1)?.to ?? clearedThrough) + 1,
  } = options;
  const positionsAt = (index: number): number => (context[index] ?? ORIGIN).positions;
  const tokensAt = (index: number): number => baseTokens + (context[index] ?? ORIGIN).end;
  const end = requestEnd(context, context.length - 1);
  const sure = cache.longest(now, { context, through: end });
  const isRead = (index: number): boolean => sure !== undefined && index <= sure.index;

  // Both renewals' entries, even once bills have settled it: a wrong guess must not cost the whole prefix.
  const outOfReach = RENEWALS.map((renewal) => cache.longest(now, { context, through: end, renewal })?.index).filter(
    (index) => index !== undefined && positionsAt(end) - positionsAt(index) > REACH,
  );
  // Past the hit, a marker writes an entry at the cut. Before it, one on a live entry is free and may renew it.
  const [likeliest, ...others] = [likelyCut, latestPrompt(context), undoCut(conversation)].map((turn) => {
    if (turn === undefined) return undefined;
    const through = requestEnd(context, lastKept(context, turn));
    return isRead(through) ? cache.longest(now, { context, through })?.index : through;
  });
  // A summary is about to end the life of what it would write, so it only reads.
  const candidates = purpose === 'summary' ? [sure?.index] : [end, ...outOfReach, likeliest, SYSTEM, ...others];
  const wanted = candidates.filter((index) => index !== undefined);
  const indexes = [...new Set(wanted)].slice(0, MAX_MARKERS).toSorted((a, b) => a - b);

  const lifetimeAt = (index: number): Lifetime => {
    if (isRead(index)) {
      const entry = cache.longest(now, { context, through: index });
      return entry?.index === index ? entry.lifetime : '5m';
    }
    if (!options.upkeep || purpose !== 'agent') return '5m';
    const tokens = tokensAt(index);
    const cutChance = index === likeliest ? CUT_CHANCES.likeliest : isPrompt(context[index]) ? CUT_CHANCES.prompt : 0;
    const written = tokens - (sure?.tokens ?? 0);
    return cheaperLifetime(cache, now, { tokens, written, isEnd: index === end, cutChance, context, through: index });
  };
  // One-hour markers must come first. Up to an entry that is read anyway they cost nothing.
  const lastHour = indexes.findLast((index) => lifetimeAt(index) === '1h') ?? -Infinity;
  return indexes.map((index) => ({
    key: prefixAt(context, index).key,
    turn: context[index]?.first ?? 0,
    tokens: tokensAt(index),
    lifetime: index <= lastHour ? '1h' : '5m',
  }));
}

/** The last segment that a squash from this turn leaves as it is. A prompt at its start is kept byte for byte. */
export function lastKept(context: Context, turn: number, keepsPrompt = true): number {
  const index = indexFrom(context, turn);
  return keepsPrompt && context[index]?.first === turn && isPrompt(context[index]) ? index : index - 1;
}

/** The nearest segment, from this one back, that ends on a user message. Only such a prefix can be kept warm. */
function requestEnd(context: Context, from: number): number {
  for (let index = from; index >= 0; index--) {
    const segment = context[index]!;
    if (segment.kind === 'conclusion' || !isAnswer(segment.turn) || segment.turn.notes.length > 0) return index;
  }
  return SYSTEM;
}

function isPrompt(segment: Segment | undefined): boolean {
  return segment?.kind === 'turn' && segment.turn.kind === 'prompt';
}

function latestPrompt(context: Context): number | undefined {
  return context.slice(-PROMPT_SEARCH).findLast(isPrompt)?.first;
}

function undoCut({ history }: Conversation): number | undefined {
  const turn = history.undo && firstDifference(history.layout, history.undo.layout);
  return turn === Infinity ? undefined : turn;
}
