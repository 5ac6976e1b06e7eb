import { computed } from '@preact/signals';
import { createContext, type RefObject } from 'preact';
import { useContext, useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Forecast } from '../../src/cache/cache-figures';
import { messageOf } from '../../src/conversation/format';
import { sameRange } from './ranges';
import type { Store } from './store';
import type { Range } from '../../src/conversation/parts';

export const StoreContext = createContext<Store | undefined>(undefined);

export function useStore(): Store {
  return useContext(StoreContext)!;
}

/** Draws the component again only when one of these fields changes, however often the signals behind them do. */
export function useFields<T extends object>(read: () => T, inputs: unknown[]): T {
  return useMemo(() => {
    let last: T | undefined;
    return computed(() => {
      const next = read();
      if (!last || Object.entries(next).some(([key, value]) => value !== last![key as keyof T])) last = next;
      return last;
    });
  }, inputs).value;
}

interface Loaded<T> {
  value?: T;
  error?: string;
}

/** Loads again when the inputs change, keeping the last value meanwhile. A late answer to old inputs is dropped. */
export function useLoaded<T>(load: () => Promise<T> | undefined, inputs: unknown[], delay = 0): Loaded<T> {
  const [loaded, setLoaded] = useState<Loaded<T>>({});
  useLayoutEffect(() => {
    let wanted = true;
    const start = (): void => {
      const loading = load();
      if (!loading) return setLoaded((last) => (last.value || last.error ? {} : last));
      loading.then(
        (value) => wanted && setLoaded({ value }),
        (error: unknown) => wanted && setLoaded({ error: messageOf(error) }),
      );
    };
    const timer = delay > 0 ? setTimeout(start, delay) : undefined;
    if (delay === 0) start();
    return () => {
      wanted = false;
      clearTimeout(timer);
    };
  }, inputs);
  return loaded;
}

/** A ref for the control that `store.wantsFocus` calls by this name. */
export function useFocusTarget<T extends HTMLElement>(name: Store['wantsFocus']['value']): RefObject<T | null> {
  const { wantsFocus } = useStore();
  const ref = useRef<T | null>(null);
  const wanted = wantsFocus.value === name;
  useEffect(() => {
    if (!wanted) return;
    ref.current?.focus({ preventScroll: true });
    wantsFocus.value = undefined;
  }, [wanted]);
  return ref;
}

/** The forecast that a preview of this range would show. It follows the context and the cache. */
export function useQuote({ from, to }: Range): Forecast | undefined {
  const { bridge, state } = useStore();
  const { value } = useLoaded(() => bridge.ask('quote', { from, to }), [from, to, state.header.value]);
  return value && 'forecast' in value && sameRange(value.range, { from, to }) ? value.forecast : undefined;
}
