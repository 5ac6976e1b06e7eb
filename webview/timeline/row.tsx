import './row.css';
import type { ComponentChildren, VNode } from 'preact';
import { covers, overlaps } from '../../src/conversation/history';
import type { Range } from '../../src/conversation/parts';
import type { RowMenuContext } from '../../src/protocol';
import { classes, Icon, TurnNumber } from '../controls/parts';
import { useFields, useStore } from '../state/hooks';
import type { Item } from '../state/outline';
import { RAIL_LABELS, type RailState } from './rail';

interface RowProps {
  item: Item;
  class: string;
  rail: RailState;
  /** For screen readers: what only an icon or a style shows. The row's name is its content. */
  note?: string;
  /** Undefined when there is nothing to open. */
  open?: boolean;
  menu?: Omit<RowMenuContext, 'preventDefaultContextMenuItems'>;
  /** Drawn under the line. Clicks on it do not select. */
  details?: ComponentChildren;
  children?: ComponentChildren;
}

/** Clicks on these belong to them, not to the row. */
const CONTROLS = 'button, [role=link], .twistie, .details, .code, .table';

/** A heading inside the range is shown with it, even where its group runs on. */
function isSelected(range: Range | null, item: Item, isHeading: boolean): boolean {
  return range !== null && (covers(range, item) || (isHeading && range.from < item.from && item.from <= range.to));
}

/** The frame of every row that can be selected: its piece of the rail, its number, and the mouse. */
export function Row({ item, class: kind, rail, note, open, menu, details, children }: RowProps): VNode {
  const { timeline } = useStore();
  const { outline, selection, viewport } = timeline;
  const isRun = item.kind === 'group' || item.kind === 'episode';
  const isHeading = isRun && open === true;
  // A row that is not a turn in the context, or a run of them, has nothing to select: it opens instead.
  const selects = isRun || (item.kind === 'turn' && rail !== 'out');
  const { selected, isTouched, isCursor, level } = useFields(
    () => ({
      selected: isSelected(selection.range.value, item, isHeading),
      isTouched: isRun && !isHeading && selection.range.value !== null && overlaps(selection.range.value, item),
      isCursor: selection.cursor.value?.id === item.id,
      level: outline.parentsOf(item).length + 1,
    }),
    [selection, item.id, item.from, item.to, isHeading],
  );

  const onMouseDown = (event: MouseEvent): void => {
    const target = event.target as Element;
    if (event.button !== 0 || target.closest(CONTROLS)) return;
    const inText = target.closest('.prose') !== null;
    if (inText && !event.shiftKey) return;
    // Stops the browser from selecting text, so the focus has to be moved by hand.
    event.preventDefault();
    viewport.focus();
    viewport.hold();
    timeline.dragging = true;
    if (event.shiftKey) return selection.extendTo(item);
    if (selects) selection.select(item);
    else selection.moveTo(item);
    if (event.detail === (selects ? 2 : 1)) timeline.toggle(item);
  };
  // Dragging over text is for copying it, so there it is the finished click that selects the turn.
  const onClick = (event: MouseEvent): void => {
    const target = event.target as Element;
    if (event.shiftKey || !target.closest('.prose') || target.closest(CONTROLS)) return;
    if (!selects || getSelection()?.toString()) return selection.moveTo(item);
    viewport.hold();
    selection.select(item);
  };
  const onMouseMove = (event: MouseEvent): void => {
    if (event.buttons !== 1) timeline.dragging = false;
    const moved = event.movementY !== 0 && !isCursor;
    if (timeline.dragging && moved && !isHeading) selection.extendTo(item);
  };

  return (
    <div
      id={item.id}
      class={classes('row', kind, rail, selected ? 'selected' : isTouched && 'partly-selected', isCursor && 'cursor')}
      role="treeitem"
      aria-description={[note, RAIL_LABELS[rail]].filter(Boolean).join(', ')}
      aria-level={level}
      aria-selected={selected}
      aria-expanded={open}
      data-turn={menu?.turn}
      data-conclusion={menu?.conclusion}
      data-episode={menu?.episode}
      data-group={item.kind === 'group' ? item.from : undefined}
      data-cache={rail}
      data-vscode-context={menu && JSON.stringify({ ...menu, preventDefaultContextMenuItems: true })}
      onMouseDown={onMouseDown}
      onMouseMove={onMouseMove}
      onClick={onClick}
    >
      <Rail state={rail} />
      {item.kind === 'turn' ? <TurnNumber n={item.from} /> : <Twistie item={item} open={open} />}
      {children}
      {details && <div class="details">{details}</div>}
    </div>
  );
}

export function Rail({ state }: { state: RailState }): VNode {
  return (
    <span class="rail" aria-hidden title={RAIL_LABELS[state]}>
      <span class="node" />
    </span>
  );
}

/** For the mouse; the keyboard opens a row with Enter or the arrows. With `icon`, it shows only on hover. */
export function Twistie({ item, open, icon }: { item: Item; open?: boolean; icon?: string }): VNode {
  const { timeline } = useStore();
  return (
    <span class="twistie" aria-hidden title={open ? 'Collapse' : 'Expand'} onClick={() => timeline.toggle(item)}>
      {icon && !open && <Icon name={icon} />}
      <Icon name={open ? 'chevron-down' : 'chevron-right'} />
    </span>
  );
}

/** A line on the rail that is not a row: a mark, a pin, the reply under way. */
export function Aside(props: { class: string; rail: RailState; icon?: string; children: ComponentChildren }): VNode {
  return (
    <div class={`aside ${props.class} ${props.rail}`} role="treeitem" aria-level={1}>
      <span class="rail" />
      <span class="badge">{props.icon && <Icon name={props.icon} />}</span>
      <div class="line">{props.children}</div>
    </div>
  );
}
