import './timeline.css';
import { useSignalEffect } from '@preact/signals';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import { meaningOf } from '../../src/conversation/meanings';
import { Action, Tokens } from '../controls/parts';
import { PreviewRow } from '../squash/preview';
import { useStore } from '../state/hooks';
import type { Item } from '../state/outline';
import { ConclusionRow } from './conclusion-row';
import { EarlierEpisodes, EpisodeRow } from './episode-row';
import { ClearedRow, GroupRow } from './fold-rows';
import { cursorOf, handleKey, KEYS_HELP } from './keys';
import { Live } from './live';
import { Marks } from './marks';
import { RAIL_LABELS, railState } from './rail';
import { Rail } from './row';
import { TurnRow } from './turn-row';

const SAVE_DELAY = 150;

export function Timeline(): VNode {
  const store = useStore();
  const { outline, viewport, selection } = store.timeline;
  const scroller = useRef<HTMLDivElement | null>(null);
  const { slots, above, below } = viewport.window();
  const cursor = selection.cursor.value;
  const isCursorDrawn =
    cursor && slots.includes(cursor.from) && outline.itemsAt(cursor.from).some(({ id }) => id === cursor.id);

  useLayoutEffect(() => {
    const element = scroller.current!;
    viewport.attach(element);
    const observer = new ResizeObserver(() => viewport.settle());
    observer.observe(element);
    observer.observe(element.firstElementChild!);
    return () => {
      observer.disconnect();
      viewport.attach(undefined);
    };
  }, [viewport]);
  useLayoutEffect(() => viewport.settle());
  useSignalEffect(() => {
    const position = store.timeline.viewport.position.value;
    const timer = setTimeout(() => store.bridge.save({ position }), SAVE_DELAY);
    return () => clearTimeout(timer);
  });

  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.target !== event.currentTarget || !handleKey(store, event)) return;
    event.preventDefault();
    event.stopPropagation();
  };
  return (
    <div class="timeline-frame">
      <div
        ref={scroller}
        class="timeline"
        style={{ '--digits': String(Math.max(2, String(outline.turnCount.value).length)) }}
        role="tree"
        aria-label="Timeline"
        aria-description={KEYS_HELP}
        aria-multiselectable
        aria-activedescendant={isCursorDrawn ? cursor.id : undefined}
        tabIndex={0}
        onScroll={() => viewport.scrolled()}
        onKeyDown={onKeyDown}
        onKeyUp={(event) => event.key === 'Tab' && event.target === event.currentTarget && cursorOf(store)}
      >
        <div style={{ paddingTop: `${above}px` }}>
          {slots.map((slot) => (
            <Slot key={slot} slot={slot} />
          ))}
          <div key="below" style={{ height: `${below}px` }} />
          <Live key="live" />
        </div>
      </div>
      {!store.state.preview.value && !store.panel.value && <EarlierEpisodes />}
      {below > 0 && !store.state.preview.value && (
        <div class="to-end">
          <Action icon="arrow-down" label="Scroll to the End" onClick={() => viewport.follow()} />
        </div>
      )}
    </div>
  );
}

function Slot({ slot }: { slot: number }): VNode {
  const { outline } = useStore().timeline;
  return (
    <div data-slot={slot}>
      {slot === 0 && <BaseRow />}
      {outline.itemsAt(slot).map(rowFor)}
      <Marks slot={slot} />
    </div>
  );
}

function rowFor(item: Item): VNode {
  switch (item.kind) {
    case 'turn':
      return <TurnRow key={item.id} n={item.from} />;
    case 'episode':
      return <EpisodeRow key={item.id} item={item} />;
    case 'group':
      return <GroupRow key={item.id} item={item} group={item.group} />;
    case 'conclusion':
      return <ConclusionRow key={item.id} item={item} conclusion={item.conclusion} />;
    case 'cleared':
      return <ClearedRow key={item.id} item={item} />;
    case 'preview':
      return <PreviewRow key={item.id} />;
  }
}

function BaseRow(): VNode {
  const store = useStore();
  const tokens = store.state.header.value?.baseTokens ?? 0;
  const rail = railState(store, 0);
  return (
    <div class={`row base ${rail}`} role="treeitem" aria-level={1} aria-description={RAIL_LABELS[rail]}>
      <Rail state={rail} />
      <span />
      <div class="line muted">
        <span class="ellipsis" title={meaningOf('system and tools')}>
          System and tools
        </span>
        <span class="figures">
          <Tokens count={tokens} estimated />
        </span>
      </div>
    </div>
  );
}
