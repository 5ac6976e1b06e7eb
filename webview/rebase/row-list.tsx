// The rows are all one height, and only those in view are drawn.

import './row-list.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatTokens } from '../../src/conversation/format';
import { meaningOf, withMeanings } from '../../src/conversation/meanings';
import { formatRange } from '../../src/conversation/range';
import type { RowAction, TabPlan, TabRow } from '../../src/rebase-protocol';
import { classes, Icon, Unseen } from '../controls/parts';
import { OPEN_EPISODE, turnsLabel } from '../wording';
import type { TabStore } from './tab-store';

const ROW_HEIGHT = 28;
const KEYS: Record<RowAction, string> = { pick: 'p', trim: 't', squash: 's' };
const NAMES = Object.keys(KEYS) as RowAction[];
const ALREADY = { trim: 'trimmed', squash: 'squashed', compaction: 'compacted' };

interface Props {
  store: TabStore;
  rows: TabRow[];
  plan: TabPlan;
}

export function RowList({ store, rows, plan }: Props): VNode {
  const list = useRef<HTMLDivElement>(null);
  const [top, setTop] = useState(0);
  const active = Math.max(
    0,
    rows.findLastIndex(({ from }) => from <= store.turn.value),
  );
  useLayoutEffect(() => void performance.mark('rows'), []);
  useLayoutEffect(() => document.getElementById(`row-${active}`)?.scrollIntoView({ block: 'nearest' }), [active]);

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const key = event.key.toLowerCase();
    const page = Math.floor(list.current!.clientHeight / ROW_HEIGHT) - 1;
    const move = { arrowup: -1, arrowdown: 1, pageup: -page, pagedown: page, home: -Infinity, end: Infinity }[key];
    const action = NAMES.find((name) => KEYS[name] === key);
    const { from: turn, can } = rows[active]!;
    if (move) store.focus(rows[Math.min(Math.max(active + move, 0), rows.length - 1)]!.from);
    else if (action && can.includes(action)) store.post({ type: 'choose', turn, choice: { action } });
    else if (key === 'j' && plan.choices[active - 1]?.action === 'squash')
      store.post({ type: 'choose', turn, choice: { action: 'squash', joins: true } });
    else if (key === 'enter') (document.getElementById('summary') ?? document.getElementById('detail'))?.focus();
    else return;
    event.preventDefault();
  };
  const first = Math.max(0, Math.floor(top / ROW_HEIGHT) - 10);
  const inView = Array.from({ length: Math.ceil(screen.height / ROW_HEIGHT) + 30 }, (_, index) => first + index);
  const drawn = [...new Set([...inView, active])].filter((index) => index < rows.length).toSorted((a, b) => a - b);
  return (
    <div class="list-pane">
      <div
        id="rows"
        ref={list}
        role="grid"
        aria-label="Episodes"
        aria-describedby="keys"
        aria-rowcount={rows.length}
        aria-activedescendant={`row-${active}`}
        tabIndex={0}
        onKeyDown={onKeyDown}
        onScroll={(event) => setTop(event.currentTarget.scrollTop)}
      >
        <div role="rowgroup" style={{ height: `${rows.length * ROW_HEIGHT}px` }}>
          {drawn.map((index) => (
            <EpisodeRow key={rows[index]!.from} {...{ store, rows, plan, index }} isActive={index === active} />
          ))}
        </div>
      </div>
      <p id="keys" class="muted small" title={meaningOf('episode', 'pick', 'trim', 'squash', 'conclusion', 'join')}>
        <span>
          <kbd>P</kbd> pick: as it is
        </span>{' '}
        <span>
          <kbd>T</kbd> trim: no tool output
        </span>{' '}
        <span>
          <kbd>S</kbd> squash: a conclusion
        </span>{' '}
        <span>
          <kbd>J</kbd> join the one above
        </span>
      </p>
    </div>
  );
}

function EpisodeRow({ store, rows, plan, index, isActive }: Props & { index: number; isActive: boolean }): VNode {
  const row = rows[index]!;
  const { action, joins, through } = plan.choices[index]!;
  const isJoined = joins && plan.choices[index - 1]?.action === 'squash';
  const note = through ? `to ${through}` : row.already ? ALREADY[row.already] : !row.concluded && 'open';
  return (
    <div
      id={`row-${index}`}
      class={classes('episode', action)}
      style={{ top: `${index * ROW_HEIGHT}px`, height: `${ROW_HEIGHT}px` }}
      role="row"
      aria-rowindex={index + 1}
      aria-selected={isActive}
      onClick={() => store.focus(row.from)}
    >
      <div class="choices" role="gridcell">
        {NAMES.map((name) => (
          <button
            class={name}
            tabIndex={-1}
            aria-pressed={name === action}
            disabled={name !== action && !row.can.includes(name)}
            title={
              name === 'squash' && isJoined
                ? `${meaningOf('join', name)} (J)`
                : `${meaningOf(name)} (${KEYS[name].toUpperCase()})`
            }
            onMouseDown={(event) => {
              event.preventDefault();
              document.getElementById('rows')!.focus();
            }}
            onClick={() => store.post({ type: 'choose', turn: row.from, choice: { action: name } })}
          >
            {name === 'squash' && isJoined ? '↳ join' : name}
          </button>
        ))}
      </div>
      <div class="turns muted" role="gridcell" title={withMeanings(`The episode of ${turnsLabel(row)}`)}>
        <Unseen>Turns</Unseen>
        {formatRange(row)}
      </div>
      <div class="what" role="gridcell" title={row.title}>
        <span class={classes('ellipsis', row.continues && 'muted')}>
          {row.continues && '… '}
          {row.title}
        </span>
        {note && (
          <span
            class="tag"
            title={
              through ? `Only the turns up to ${through} change.` : row.already ? meaningOf(row.already) : OPEN_EPISODE
            }
          >
            {note}
          </span>
        )}
        {row.written && (
          <span role="img" aria-label="Has a written summary" title="A written summary is kept for these turns">
            <Icon name="edit" />
          </span>
        )}
      </div>
      <div class="size" role="gridcell" title={withMeanings('Its size in tokens, now and afterwards')}>
        <span class={classes(action !== 'pick' && 'muted')}>{formatTokens(row.tokens)}</span>
        <span class="estimate">
          {action !== 'pick' &&
            !isJoined &&
            `${plan.choices[index + 1]?.joins ? 'all' : '→'} ~${formatTokens(plan.sizes[index]!)}`}
        </span>
      </div>
    </div>
  );
}
