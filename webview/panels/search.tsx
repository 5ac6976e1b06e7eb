import './search.css';
import type { ComponentChild, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { plural } from '../../src/conversation/format';
import { Action, Link, Message, TurnNumber } from '../controls/parts';
import { TextField } from '../controls/toolkit';
import { useFocusTarget, useLoaded, useStore } from '../state/hooks';
import { matchesIn } from '../timeline/matches';

const TYPING_PAUSE = 120;
const PAGE = 30;
/** Characters shown before the first match, so that it falls inside a narrow row. */
const LEAD_IN = 24;

export function Search(): VNode {
  const store = useStore();
  const field = useFocusTarget('search');
  const [text, setText] = useState('');
  const [visited, setVisited] = useState(-1);
  const [limit, setLimit] = useState(PAGE);
  const query = text.trim();
  // One more than is shown tells whether there are more.
  const { value: found, error } = useLoaded(
    () =>
      query
        ? store.bridge.ask('search', { query, limit: limit + 1 }).then((all) => ({ all, limit, query }))
        : undefined,
    [query, limit],
    TYPING_PAUSE,
  );
  const hits = found?.all.slice(0, found.limit);
  const hasMore = found !== undefined && found.all.length > found.limit;
  const visit = (index: number): void => {
    const hit = hits?.[index];
    if (!hit) return;
    setVisited(index);
    store.timeline.showHit(hit.n, found!.query);
    document.getElementById(`hit-${index}`)?.scrollIntoView({ block: 'nearest' });
  };
  const type = (value: string): void => {
    setText(value);
    setVisited(-1);
    setLimit(PAGE);
  };
  return (
    <section class="panel search" aria-label="Search">
      <div class="line">
        <TextField
          fieldRef={field}
          label="Search all turns"
          placeholder="Search all turns, squashed too"
          value={text}
          onInput={type}
          onEnter={() => visit((visited + 1) % (hits?.length ?? 1))}
        />
        <Action icon="close" label="Close Search" onClick={() => store.showPanel(undefined)} />
      </div>
      {error && <Message level="error">{error}</Message>}
      <div class="muted small" role="status">
        {hits && countOf(hits.length, hasMore)} {hasMore && <Link onClick={() => setLimit(limit * 2)}>Show More</Link>}
      </div>
      <div class="hits">
        {hits?.map(({ n, excerpt }, index) => (
          <button id={`hit-${index}`} class="hit" aria-current={index === visited} onClick={() => visit(index)}>
            <TurnNumber n={n} /> <span class="excerpt">{marked(excerpt, found!.query)}</span>
          </button>
        ))}
      </div>
    </section>
  );
}

function countOf(shown: number, hasMore: boolean): string {
  if (hasMore) return `More than ${shown} turns match. These are the best.`;
  return shown > 0 ? `${plural(shown, 'turn')}, best first` : 'No turn matches.';
}

function marked(excerpt: string, query: string): ComponentChild {
  const matches = matchesIn(excerpt, query);
  if (!matches[0]) return excerpt;
  const lead = excerpt.slice(0, matches[0].start);
  return [
    lead.length > LEAD_IN ? `…${lead.slice(-LEAD_IN)}` : lead,
    matches.map(({ start, end }, index) => [
      <mark>{excerpt.slice(start, end)}</mark>,
      excerpt.slice(end, matches[index + 1]?.start),
    ]),
  ];
}
