// What one billed request did to the cache. Where the bill and the entries disagree, the bill is right.

import { type Context, indexFrom, ORIGIN } from '../conversation/context';
import type { Conversation } from '../conversation/conversation';
import type { Marker, RequestEvent, Usage } from '../conversation/events';
import { type Entries, type Entry, LIFETIMES, prefixAt, READINGS } from './entries';
import { effortOf, type ModelInfo } from './models';
import type { Reading } from './types';

/** An entry whose size is only estimated counts as read when this much of it was. */
const MATCH = 0.9;

export interface Observation {
  /** The entry at the request's last marker. */
  end?: Entry;
  /** The readings foretold different bills, and this one was right. */
  evidence?: Reading;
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
  const { at, usage } = request;
  const sending = { context, at, effort: effortOf(model, request.effort) };
  const marks = request.markers.flatMap((marker) => {
    const index = indexOf(marker, context);
    return index === undefined ? [] : [{ ...marker, index }];
  });
  const last = marks.at(-1);
  if (!last) return {};

  const find = (reading: Reading): Entry | undefined => entries.longest({ ...sending, reading, through: last.index });
  const wasRead = (entry: Entry | undefined): boolean => usage.cacheRead >= (entry?.tokens ?? 0) * MATCH;
  const distance = (entry: Entry | undefined): number => Math.abs(usage.cacheRead - (entry?.tokens ?? 0));
  const [sure, likely] = READINGS.map((reading) => find(reading));
  const observation: Observation = {};
  let hit = sure;
  if (sure && !wasRead(sure)) {
    const isOld = at - sure.clocks.expire.at > LIFETIMES['5m'];
    observation.hourFailed = sure.lifetime === '1h' ? isOld : last.lifetime === '1h';
    entries.forgetAbove(usage.cacheRead / MATCH);
    hit = find('expire');
  } else if (likely !== sure) {
    observation.evidence = wasRead(likely) && distance(likely) < distance(sure) ? 'stayWarm' : 'expire';
    if (observation.evidence === 'stayWarm') hit = likely;
  }
  if (hit) {
    if (hit.tokens >= usage.cacheRead * MATCH) hit.tokens = usage.cacheRead;
    entries.read(hit, sending);
  }

  // A marker inside the prefix that was read makes no entry, and is not counted on to renew one.
  if (hit?.index === last.index) observation.end = hit;
  for (const mark of marks.filter(({ index }) => !hit || index > hit.index)) {
    const { index, lifetime } = mark;
    const isEnd = mark === last && marks.length === request.markers.length;
    const tokens = isEnd ? cachedSize(usage) : baseTokens + (context[index] ?? ORIGIN).end;
    const exists = cachedSize(usage) > 0 && tokens >= usage.cacheRead * MATCH && (isEnd || tokens >= model.minCached);
    observation.end = exists ? entries.write(prefixAt(context, index), tokens, lifetime, sending) : undefined;
  }
  return observation;
}

/** Undefined when the context changed while the request was under way. */
function indexOf({ key, turn }: Marker, context: Context): number | undefined {
  if (key === ORIGIN.key) return -1;
  const first = indexFrom(context, turn);
  return [first, first + 1].find((index) => context[index]?.key === key);
}
