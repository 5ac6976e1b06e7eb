import { batch, computed, signal } from '@preact/signals';
import { messageOf } from '../../src/conversation/format';
import type { Range } from '../../src/conversation/parts';
import type { SelectionView } from '../../src/views';
import type { Bridge } from './bridge';
import type { Item, Outline } from './outline';
import { rangeOf, sameRange } from './ranges';

/** The keyboard's row, and the selected range with its forecast. */
export class Selection {
  readonly cursor = signal<Item | undefined>(undefined);
  /** The newest answer, which stays on screen until the next arrives so that the bar does not flicker. */
  readonly view = signal<SelectionView | undefined>(undefined);
  private readonly asked = signal<Range | null>(null);
  private readonly answered = signal<Range | null>(null);
  private anchor: Range | undefined;
  private lastQuestion = 0;

  readonly isCurrent = computed(() => sameRange(this.asked.value, this.answered.value));
  /** As the host has snapped it, once it has. */
  readonly range = computed(() => (this.isCurrent.value && this.view.value?.range) || this.asked.value);

  constructor(
    private readonly outline: Outline,
    private readonly bridge: Bridge,
  ) {}

  moveTo(item: Item): void {
    this.cursor.value = item;
    this.anchor = this.outline.spanOf(item);
  }

  select(item: Item): void {
    this.moveTo(item);
    this.change(this.anchor!);
  }

  extendTo(item: Item): void {
    const span = this.outline.spanOf(item);
    const anchor = (this.anchor ??= span);
    this.cursor.value = item;
    this.change({ from: Math.min(anchor.from, span.from), to: Math.max(anchor.to, span.to) });
  }

  set(range: Range | null): void {
    if (range) this.anchor = { from: range.from, to: range.from };
    this.change(range && rangeOf(range));
  }

  /** These turns have left the context, so no range holds them or starts from them. */
  dropThrough(turn: number): void {
    if (this.anchor && this.anchor.from <= turn) this.anchor = undefined;
    if ((this.asked.value?.from ?? Infinity) <= turn) this.change(null);
  }

  /** Asks for the forecast again, which depends on the context and the cache. */
  refresh(): void {
    const range = this.asked.peek();
    const question = ++this.lastQuestion;
    if (!range) return;
    void this.bridge
      .ask('selection', range)
      .catch((error: unknown): SelectionView => ({ range, problem: messageOf(error) }))
      .then((view) => {
        if (question !== this.lastQuestion) return;
        batch(() => {
          this.view.value = view;
          this.answered.value = range;
        });
      });
  }

  private change(range: Range | null): void {
    if (sameRange(range, this.asked.value)) return;
    batch(() => {
      this.asked.value = range;
      if (!range) this.view.value = undefined;
    });
    this.refresh();
    this.bridge.post({ type: 'selected', range });
    this.bridge.save({ selection: range });
  }
}
