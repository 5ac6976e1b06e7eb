import { turnItem, type Item, type Outline } from '../state/outline';
import { holds } from '../state/ranges';
import type { Store } from '../state/store';

export const KEYS_HELP =
  'Arrows move and open. Space selects, Shift with arrows extends, S previews the squash, P pins, Escape clears.';

/** Acts on a key pressed in the timeline, and says whether it was one of the timeline's. */
export function handleKey(store: Store, event: KeyboardEvent): boolean {
  const { timeline } = store;
  const { outline, selection, viewport } = timeline;
  if (event.altKey || event.ctrlKey || event.metaKey) return false;
  const cursor = cursorOf(store);
  if (!cursor) return false;
  const range = selection.range.value;
  const go = (item: Item | undefined): void => {
    if (event.shiftKey) selection.extendTo(item ?? cursor);
    else if (item) selection.moveTo(item);
    viewport.reveal(item ?? cursor, 'nearest');
  };
  const goToSlot = (slot: number): void => go(outline.itemsAt(Math.max(1, slot)).at(-1));
  const preview = (): void => store.post({ type: 'preview', range: range ?? outline.spanOf(cursor) });

  switch (event.key === 'F10' && event.shiftKey ? 'ContextMenu' : event.key) {
    case 'ArrowDown':
    case 'ArrowUp': {
      const direction = event.key === 'ArrowDown' ? 1 : -1;
      let next = neighbour(outline, cursor, direction);
      while (event.shiftKey && next && isSteppedOver(outline, next)) next = neighbour(outline, next, direction);
      go(next);
      break;
    }
    case 'PageDown':
    case 'PageUp':
      goToSlot(viewport.pageFrom(cursor.from, event.key === 'PageDown' ? 1 : -1));
      break;
    case 'Home':
      go(outline.itemsAt(1).at(event.shiftKey ? -1 : 0));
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
      else go(outline.parentsOf(cursor)[0]);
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

/** A range grows by one turn or one folded row at a time: not by a heading, nor by a part of a folded episode. */
function isSteppedOver(outline: Outline, item: Item): boolean {
  const line = outline.parentsOf(item).at(-1);
  return (
    outline.isHeading(item) || (line?.kind === 'episode' && item.from <= outline.episodes.lastFolded(line.episode))
  );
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
