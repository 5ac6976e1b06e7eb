// What one billed request did to the cache. Where the bill and the entries disagree, the bill is right.

import { type Context, indexFrom, ORIGIN } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import type { RequestEvent } from '../conversation/events';
import type { Marker, Usage } from '../conversation/parts';
import { clientReaches } from './client-marker';
import { type Entries, type Entry, LIFETIMES, prefixAt, type Search } from './entries';
import { effortOf, type ModelInfo } from '../models/known-models';
import type { Renewal } from './cache-figures';

/** An entry whose size is only estimated counts as read when this much of it was. */
const MATCH = 0.9;

export interface Observation {
  /** The entry at the request's last marker. */
  end?: Entry;
  /** The renewals foretold different bills, and this one was right. */
  evidence?: Renewal;
  /** A one-hour entry died early, or a one-hour marker lost a five-minute prefix. */
  hourFailed?: boolean;
}

export function cachedSize(usage: Usage): number {
  return usage.cacheRead + usage.cacheWrite5m + usage.cacheWrite1h;
}

/** `conversation` stands as it did just after the request. */
export function observe(
  entries: Entries,
  request: RequestEvent,
  conversation: Conversation,
  model: ModelInfo,
): Observation {
  const { context, baseTokens } = conversation;
  const { at, usage, markers } = request;
  const indexes = markers.map((marker) => indexOf(marker, context));
  const through = indexes.findLast((index) => index !== undefined);
  if (through === undefined) return {};

  const search: Search = { context, at, effort: effortOf(model, request.effort), renewal: 'expire', through };
  const observation: Observation = {};
  const isPassedOver = conversation.start.source === 'transcript' && wasOutOfReach(entries, search, usage);
  const hit = isPassedOver ? undefined : hitOf(entries, search, request, observation);
  if (hit) {
    if (hit.tokens >= usage.cacheRead * MATCH) hit.tokens = usage.cacheRead;
    entries.read(hit, search);
    if (hit.index === indexes.at(-1)) observation.end = hit;
  }
  if (cachedSize(usage) === 0) return observation;

  indexes.forEach((index, place) => {
    // A marker inside the prefix that was read makes no entry, and is not counted on to renew one.
    if (index === undefined || (hit && index <= hit.index)) return;
    const isEnd = place === markers.length - 1;
    const tokens = isEnd ? cachedSize(usage) : baseTokens + (context[index] ?? ORIGIN).end;
    if (!isEnd && tokens < Math.max(usage.cacheRead * MATCH, model.minCached)) return;
    const entry = entries.write(prefixAt(context, index), tokens, markers[place]!.lifetime, search);
    if (isEnd) observation.end = entry;
  });
  return observation;
}

/** An entry that the client's marker could not find tells nothing about how long entries live. */
function wasOutOfReach(entries: Entries, search: Search, { cacheRead }: Usage): boolean {
  const entry = entries.longest({ ...search, renewal: 'stayWarm' });
  return entry !== undefined && cacheRead < entry.tokens * MATCH && !clientReaches(search.context, entry.index);
}

/** The entry that the bill points to. What that teaches is put in `observation`. */
function hitOf(
  entries: Entries,
  search: Search,
  { usage, markers }: RequestEvent,
  observation: Observation,
): Entry | undefined {
  const { cacheRead } = usage;
  const sure = entries.longest(search);
  if (sure && cacheRead < sure.tokens * MATCH) {
    const isOld = search.at - sure.clocks.expire.at > LIFETIMES['5m'];
    observation.hourFailed = sure.lifetime === '1h' ? isOld : markers.at(-1)?.lifetime === '1h';
    entries.forgetAbove(cacheRead / MATCH);
    return entries.longest(search);
  }
  const { context, at, effort, through } = search;
  const likely = entries.longest({ context, at, effort, renewal: 'stayWarm', through });
  if (!likely || likely === sure) return sure;
  const wasRead = cacheRead >= likely.tokens * MATCH && cacheRead > (likely.tokens + (sure?.tokens ?? 0)) / 2;
  observation.evidence = wasRead ? 'stayWarm' : 'expire';
  return wasRead ? likely : sure;
}

/** Undefined when the context changed while the request was under way. */
function indexOf({ key, turn }: Marker, context: Context): number | undefined {
  if (key === ORIGIN.key) return -1;
  const first = indexFrom(context, turn);
  return [first, first + 1].find((index) => context[index]?.key === key);
}
