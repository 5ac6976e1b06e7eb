import type { VNode } from 'preact';
import { formatTokens, plural } from '../../src/conversation/format';
import { formatRange } from '../../src/conversation/range';
import type { PhaseGroup } from '../../src/strategy/advice';
import { useStore } from '../state/hooks';
import type { Item } from '../state/outline';
import { capitalized } from '../wording';
import { railState } from './rail';
import { Row } from './row';

export function GroupRow({ item, group }: { item: Item; group: PhaseGroup }): VNode {
  const store = useStore();
  const { outline } = store.timeline;
  const open = outline.isOpen(item);
  const phase = capitalized(group.phase);
  const tokens = formatTokens(outline.tokensIn(group));
  return (
    <Row item={item} class="group" rail={railState(store, open ? group.from : group.to)} open={open}>
      <div class="line">
        <span class="heading">{phase}</span>
        <span class="muted small ellipsis">
          {formatRange(group)}
          {group.files > 0 && ` · ${plural(group.files, 'file')}`}
        </span>
        <span class="figures">{tokens}</span>
      </div>
    </Row>
  );
}

export function ClearedRow({ item }: { item: Item }): VNode {
  const open = useStore().timeline.outline.isOpen(item);
  return (
    <Row item={item} class="group" rail="out" open={open}>
      <div class="line">
        <span class="heading">Cleared</span>
        <span class="muted small ellipsis">{formatRange(item)}</span>
      </div>
    </Row>
  );
}
