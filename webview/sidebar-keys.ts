import { useLayoutEffect } from 'preact/hooks';
import { canApply } from './squash/preview';
import { useStore } from './state/hooks';
import type { Store } from './state/store';

/** The keys that mean the same wherever in the sidebar the focus is. They are taken before the focused control sees them. */
export function useSidebarKeys(): void {
  const store = useStore();
  useLayoutEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.isComposing || event.altKey || event.shiftKey || store.state.replay.value) return;
      if (!(event.ctrlKey || event.metaKey ? takeChord(store, event) : takeEscape(store, event))) return;
      event.preventDefault();
      event.stopPropagation();
    };
    document.addEventListener('keydown', onKeyDown, true);
    return () => document.removeEventListener('keydown', onKeyDown, true);
  }, [store]);
}

function takeChord(store: Store, { key, ctrlKey, target }: KeyboardEvent): boolean {
  const preview = store.state.preview.value;
  if (key === 'Enter' && preview) {
    if (canApply(preview)) store.post({ type: 'apply', when: 'now' });
    return true;
  }
  // In a text field on a Mac, Ctrl+F moves the caret.
  const movesCaret = ctrlKey && navigator.userAgent.includes('Mac') && target instanceof HTMLTextAreaElement;
  const isFind = key === 'f' && !movesCaret && !store.isEmpty.value;
  if (isFind) store.showPanel('search');
  return isFind;
}

/** Closes one thing a press. With nothing to close, it is the composer's, where it stops the agent. */
function takeEscape(store: Store, { key, target }: KeyboardEvent): boolean {
  const { selection } = store.timeline;
  const isCompleting = document.querySelector('[role=listbox]') !== null;
  if (key !== 'Escape' || isCompleting) return false;
  const isInPanel = target instanceof Element && target.closest('.panel') !== null;
  if (!isInPanel && store.state.preview.value) store.post({ type: 'cancelPreview' });
  else if (!isInPanel && selection.range.value) selection.set(null);
  else if (store.panel.value) store.showPanel(undefined);
  else return false;
  return true;
}
