export interface Match {
  start: number;
  end: number;
}

/** Marking more would only slow a long output down. */
const MOST_MATCHES = 500;

/** Where a text has the query as it was typed; failing that, its words; failing that, their stems, as the search does. */
export function matchesIn(text: string, query: string): Match[] {
  const words = (query.match(/[\p{L}\p{N}_]+/gu) ?? []).sort((a, b) => b.length - a.length);
  const phrase = query.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&').replace(/\s+/g, '\\s+');
  const stems = query.match(/\p{Lu}?\p{Ll}{3,4}/gu) ?? [];
  for (const pattern of [phrase, words.join('|'), stems.join('|')].filter(Boolean)) {
    const matches: Match[] = [];
    for (const { index, 0: found } of text.matchAll(new RegExp(pattern, 'giu'))) {
      if (matches.push({ start: index, end: index + found.length }) === MOST_MATCHES) break;
    }
    if (matches.length > 0) return matches;
  }
  return [];
}
