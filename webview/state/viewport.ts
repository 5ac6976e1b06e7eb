import { signal } from '@preact/signals';
import type { Range as Turns } from '../../src/conversation/parts';
import type { Item, Outline } from './outline';

/** The top edge of the view, as pixels below the top of a slot; or the end, which the view then follows. */
export type Position = { slot: number; below: number } | 'end';

type Align = 'nearest' | 'top' | 'low';

const OVERSCAN = 200;
/** What stays in sight above a row that was jumped to. */
const LEAD_IN = 54;
/** The strip that leads to earlier episodes may lie over this much of the top. */
const STRIP = 26;
/** How far down the view a row stands when it is the rows above it that matter. */
const LOW = 0.7;
/** Scroll offsets are fractional on a zoomed screen. */
const SLACK = 2;
/** Milliseconds after a scroll by which the rows that it brought in have their bodies. */
const REST = 400;

/** Which slots are drawn, and a scroll position that holds still while the heights above it change. */
export class Viewport {
  readonly position = signal<Position>('end');
  private readonly height = signal(window.innerHeight);
  /** Moves the window without drawing its rows again, as a change of the outline would. */
  private readonly layouts = signal(0);
  private element: HTMLElement | undefined;
  private knownScrollTop = 0;
  private resting: ReturnType<typeof setTimeout> | undefined;
  private wanted: { id: string; align: Align; text?: Range } | undefined;

  constructor(private readonly outline: Outline) {}

  attach(element: HTMLElement | undefined): void {
    this.element = element;
    this.knownScrollTop = element?.scrollTop ?? 0;
  }

  focus(): void {
    this.element?.focus({ preventScroll: true });
  }

  /** The slots to draw, and the space that the others take above and below. */
  window(): { slots: number[]; above: number; below: number } {
    const { heights } = this.outline;
    this.track();
    const top = this.top();
    const first = heights.slotAt(top - OVERSCAN);
    const last = heights.slotAt(top + this.height.value + OVERSCAN);
    const slots: number[] = [];
    for (let slot: number | undefined = first; slot !== undefined && slot <= last; slot = heights.after(slot)) {
      slots.push(slot);
    }
    return { slots, above: heights.offsetOf(first), below: heights.total - heights.offsetOf(last + 1) };
  }

  /** From the first slot on screen to the last. */
  inSight(): Turns {
    const { heights } = this.outline;
    this.track();
    const top = this.top();
    return { from: heights.slotAt(top), to: heights.slotAt(top + this.height.value) };
  }

  /** The slot one screen up or down from this one. */
  pageFrom(slot: number, direction: 1 | -1): number {
    const { heights } = this.outline;
    return heights.slotAt(heights.offsetOf(slot) + direction * this.height.value);
  }

  /** Takes in the user's scrolling. A move that only shrinking content caused is not the user's. */
  scrolled(): void {
    if (!this.element) return;
    const { scrollTop } = this.element;
    const moved = scrollTop - this.knownScrollTop;
    if (moved === 0) return;
    const from = this.position.value === 'end' ? this.knownScrollTop : this.top();
    this.knownScrollTop = scrollTop;
    if (this.isAtEnd()) return moved > 0 ? this.follow() : undefined;
    // Rows that come in at the top are not yet measured, so for a moment it is the lowest row that holds still.
    this.moveTo(from + moved, moved < 0 && scrollTop > 0 ? this.height.value : 0);
    clearTimeout(this.resting);
    this.resting = setTimeout(() => this.position.value !== 'end' && this.hold(), REST);
  }

  follow(): void {
    this.wanted = undefined;
    this.position.value = 'end';
  }

  /** Keeps the rows where they are through a change that the user is about to make. */
  hold(): void {
    this.moveTo(this.position.value === 'end' && this.element?.clientHeight ? this.element.scrollTop : this.top());
  }

  /** With `text`, that part of the row comes into sight, even if the row's top then does not. */
  reveal(item: Item, align: Align, text?: Range): void {
    this.hold();
    const slot = this.outline.ownerOf(item.from);
    // Heights may be about to change, as a preview's does on Apply. Only a position at the slot itself keeps it drawn.
    if (align !== 'nearest') this.position.value = { slot, below: -this.depthOf(align) };
    else if (!this.window().slots.includes(slot)) this.position.value = { slot, below: -this.height.value / 3 };
    this.wanted = { id: item.id, align, text };
    this.layOut();
  }

  /** After drawing or resizing: records the real heights, then scrolls to where the position now lies. */
  settle(): void {
    const { element } = this;
    if (!element || element.clientHeight === 0) return;
    this.scrolled();
    this.height.value = element.clientHeight;
    let changed = false;
    for (const slot of element.querySelectorAll<HTMLElement>('[data-slot]')) {
      if (this.outline.heights.measure(Number(slot.dataset.slot), slot.offsetHeight)) changed = true;
    }
    this.scrollTo(element, this.position.value === 'end' ? element.scrollHeight : this.top());
    if (changed) return this.layOut();
    this.showWanted(element);
    if (this.isAtEnd()) this.follow();
  }

  private layOut(): void {
    this.layouts.value = this.layouts.peek() + 1;
  }

  private track(): void {
    this.outline.track();
    this.outline.track(this.layouts);
  }

  private showWanted(element: HTMLElement): void {
    const row = this.wanted && document.getElementById(this.wanted.id);
    const { align = 'nearest', text } = this.wanted ?? {};
    this.wanted = undefined;
    if (!row) return;
    const view = element.getBoundingClientRect();
    const { top, bottom } = row.getBoundingClientRect();
    const nearest = Math.min(top - view.top - STRIP, Math.max(0, bottom - view.bottom));
    const toRow = align === 'nearest' ? nearest : top - view.top - this.depthOf(align);
    const textBox = text?.getBoundingClientRect();
    const isTextBelow = textBox && textBox.bottom - toRow > view.bottom - LEAD_IN;
    const move = isTextBelow ? textBox.top - view.top - view.height / 2 : toRow;
    this.scrollTo(element, element.scrollTop + move);
    this.moveTo(element.scrollTop);
  }

  private depthOf(align: 'top' | 'low'): number {
    return align === 'top' ? LEAD_IN : LOW * this.height.value;
  }

  private scrollTo(element: HTMLElement, top: number): void {
    // Setting it needlessly would stop a smooth scroll.
    if (Math.abs(element.scrollTop - top) >= 1) element.scrollTop = top;
    this.knownScrollTop = element.scrollTop;
  }

  private moveTo(top: number, anchorDepth = 0): void {
    const slot = this.outline.heights.slotAt(top + anchorDepth);
    this.position.value = { slot, below: top - this.outline.heights.offsetOf(slot) };
  }

  private top(): number {
    const position = this.position.value;
    const { heights } = this.outline;
    const top =
      position === 'end' ? heights.total - this.height.value : heights.offsetOf(position.slot) + position.below;
    return Math.max(0, top);
  }

  private isAtEnd(): boolean {
    const { scrollHeight, scrollTop, clientHeight } = this.element!;
    return scrollHeight - scrollTop - clientHeight <= SLACK;
  }
}
