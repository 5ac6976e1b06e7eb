import { turnItem, type Item, type Outline } from '../state/outline';
import { holds, rangeOf } from '../state/ranges';
import type { Store } from '../state/store';

export const KEYS_HELP =
  'Arrows move and open. Space selects, Shift with arrows extends, S previews the squash, P pins, Escape clears.';

/** Acts on a key pressed in the timeline, and says whether it was one of the timeline's. */
export function handleKey(store: Store, event: KeyboardEvent): boolean {
  const { timeline } = store;
  const { outline, selection, viewport } = timeline;
  if (event.altKey || event.ctrlKey || event.metaKey) {
    const isFind = event.key === 'f' && !event.altKey;
    if (isFind) store.showPanel('search');
    return isFind;
  }
  const cursor = cursorOf(store);
  if (!cursor) return false;
  const range = selection.range.value;
  const go = (item: Item | undefined): void => {
    if (event.shiftKey) selection.extendTo(item ?? cursor);
    else if (item) selection.moveTo(item);
    viewport.reveal(item ?? cursor, 'nearest');
  };
  const goToSlot = (slot: number): void => go(outline.itemsAt(Math.max(1, slot)).at(-1));
  const preview = (): void =>
    store.post({ type: 'preview', range: range ?? rangeOf(outline.coverAt(cursor.from) ?? cursor) });

  switch (event.key === 'F10' && event.shiftKey ? 'ContextMenu' : event.key) {
    case 'ArrowDown':
    case 'ArrowUp': {
      const direction = event.key === 'ArrowDown' ? 1 : -1;
      const next = neighbour(outline, cursor, direction);
      // A range grows by one turn at a time, so it steps over the heading of an open group.
      const skips = event.shiftKey && next?.kind === 'group' && outline.isOpen(next);
      go(skips ? neighbour(outline, next, direction) : next);
      break;
    }
    case 'PageDown':
    case 'PageUp':
      goToSlot(viewport.pageFrom(cursor.from, event.key === 'PageDown' ? 1 : -1));
      break;
    case 'Home':
      goToSlot(1);
      break;
    case 'End':
      goToSlot(outline.ownerOf(outline.turnCount.value));
      viewport.follow();
      break;
    case 'ArrowRight':
      timeline.setOpen(cursor, true);
      break;
    case 'ArrowLeft':
      if (outline.isOpen(cursor)) timeline.setOpen(cursor, false);
      else go(outline.coverAt(cursor.from) ?? outline.groupAt(cursor.from));
      break;
    case 'Enter':
      if (cursor.kind === 'preview') store.wantsFocus.value = 'summary';
      else if (range && range.to > range.from && holds(range, cursor.from)) preview();
      else timeline.toggle(cursor);
      break;
    case ' ':
      viewport.reveal(cursor, 'nearest');
      selection.select(cursor);
      break;
    case 's':
    case 'S':
      preview();
      break;
    case 'p':
    case 'P':
      if (cursor.kind === 'turn') timeline.togglePin(cursor.from);
      break;
    case 'Escape':
      if (store.state.preview.value) store.post({ type: 'cancelPreview' });
      else selection.set(null);
      break;
    case 'ContextMenu':
      openMenu(cursor);
      break;
    default:
      return false;
  }
  return true;
}

/** The keyboard's row, moved to the nearest one if it has been folded away or there is none yet. */
export function cursorOf({ timeline: { outline, selection } }: Store): Item | undefined {
  const last = selection.cursor.value ?? turnItem(outline.turnCount.value);
  const items = outline.itemsAt(outline.ownerOf(last.from));
  const item = items.find(({ id }) => id === last.id) ?? items[0];
  if (item && item.id !== selection.cursor.value?.id) selection.moveTo(item);
  return item;
}

function neighbour(outline: Outline, item: Item, direction: 1 | -1): Item | undefined {
  const items = outline.itemsAt(item.from);
  const beside = items[items.findIndex(({ id }) => id === item.id) + direction];
  if (beside) return beside;
  if (direction < 0) return outline.itemsAt(outline.ownerOf(item.from - 1)).at(-1);
  const slot = outline.heights.after(item.from);
  return slot === undefined ? undefined : outline.itemsAt(slot)[0];
}

/** The editor reads a menu's context from the event's target, which for a key would be the whole list. */
function openMenu(item: Item): void {
  const row = document.getElementById(item.id);
  const { left = 0, top = 0 } = row?.getBoundingClientRect() ?? {};
  row?.dispatchEvent(new MouseEvent('contextmenu', { bubbles: true, clientX: left + 48, clientY: top + 22 }));
}
