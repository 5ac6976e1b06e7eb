import './search.css';
import type { ComponentChild, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { plural } from '../../src/conversation/format';
import { Action, Message, TurnNumber } from '../controls/parts';
import { TextField } from '../controls/toolkit';
import { useFocusTarget, useLoaded, useStore } from '../state/hooks';

const TYPING_PAUSE = 120;
/** Characters shown before the first match, so that it falls inside a narrow row. */
const LEAD_IN = 24;

export function Search(): VNode {
  const store = useStore();
  const field = useFocusTarget('search');
  const [text, setText] = useState('');
  const [visited, setVisited] = useState(-1);
  const query = text.trim();
  const { value: hits, error } = useLoaded(
    () => (query ? store.bridge.ask('search', { query }) : undefined),
    [query],
    TYPING_PAUSE,
  );
  const visit = (index: number): void => {
    const hit = hits?.[index];
    if (!hit) return;
    setVisited(index);
    store.timeline.jumpTo(hit.n);
    document.getElementById(`hit-${index}`)?.scrollIntoView({ block: 'nearest' });
  };
  const type = (value: string): void => {
    setText(value);
    setVisited(-1);
  };
  return (
    <section
      class="panel search"
      aria-label="Search"
      onKeyDown={(event) => event.key === 'Escape' && store.showPanel(undefined)}
    >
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
        {hits && (hits.length > 0 ? `${plural(hits.length, 'turn')}, best first` : 'No turn matches.')}
      </div>
      <div class="hits">
        {hits?.map(({ n, excerpt }, index) => (
          <button id={`hit-${index}`} class="hit" aria-current={index === visited} onClick={() => visit(index)}>
            <TurnNumber n={n} /> <span class="excerpt">{marked(excerpt, query)}</span>
          </button>
        ))}
      </div>
    </section>
  );
}

function marked(excerpt: string, query: string): ComponentChild {
  const words = query.match(/[\p{L}\p{N}_]+/gu);
  if (!words) return excerpt;
  const [lead = '', ...parts] = excerpt.split(new RegExp(`(${words.join('|')})`, 'iu'));
  return [
    parts.length > 0 && lead.length > LEAD_IN ? `…${lead.slice(-LEAD_IN)}` : lead,
    parts.map((part, index) => (index % 2 === 0 ? <mark>{part}</mark> : part)),
  ];
}
