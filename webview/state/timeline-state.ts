import { computed, type ReadonlySignal, signal } from '@preact/signals';
import type { Forecast } from '../../src/cache/cache-figures';
import type { Suggestion } from '../../src/strategy/advice';
import type { EpisodeRow, PinRow, ProposalRow, TurnBody, TurnRow, ViewState } from '../../src/views';
import type { Bridge } from './bridge';
import type { SavedFolds } from './episode-folds';
import { type Item, Outline, turnItem } from './outline';
import { holds } from './ranges';
import { Selection } from './selection';
import { Viewport } from './viewport';

export type StateSignals = { readonly [K in keyof ViewState]: { value: ViewState[K] } };

/** The search hit that the user went to. */
export interface Hit {
  turn: number;
  query: string;
  /** It is scrolled to once, and not again when its row comes back into view. */
  isRevealed: boolean;
}

const BODIES_KEPT = 100;

/** The timeline of one conversation. It is replaced whole when another one opens. */
export class TimelineState {
  readonly outline: Outline;
  readonly viewport: Viewport;
  readonly selection: Selection;
  readonly pins: ReadonlySignal<Map<number, PinRow[]>>;
  readonly proposals: ReadonlySignal<Map<number, ProposalRow[]>>;
  readonly quietMarks: ReadonlySignal<Map<number, Suggestion[]>>;
  /** Of the preview, or else of the selection. */
  readonly forecast: ReadonlySignal<Forecast | undefined>;
  readonly hit = signal<Hit | undefined>(undefined);
  /** The mouse button went down on a row and has not come up. */
  dragging = false;
  /** The last reply as it streamed in, which stands in for its body until that has come. */
  streamed = '';
  /** So that a row which scrolls back into view has its height at once. A changed row is a new key. */
  private readonly bodies = new Map<TurnRow, TurnBody>();

  constructor(
    turnCount: number,
    state: StateSignals,
    private readonly bridge: Bridge,
    folds?: SavedFolds,
  ) {
    this.outline = new Outline(turnCount, folds);
    this.viewport = new Viewport(this.outline);
    this.selection = new Selection(this.outline, bridge);
    this.pins = computed(() => this.bySlot(state.pins.value, (pin) => pin.turn));
    this.proposals = computed(() => {
      const shown = state.proposals.value.filter(({ to }) => !state.preview.value || !holds(state.preview.value, to));
      return this.bySlot(shown, (proposal) => proposal.to);
    });
    this.quietMarks = computed(() => {
      const shown = (state.advice.value?.marks ?? []).filter(({ to }) => !this.outline.coverAt(to));
      return this.bySlot(shown, (mark) => mark.to);
    });
    this.forecast = computed(() => {
      const view = state.preview.value ?? this.selection.view.value;
      return view && 'forecast' in view ? view.forecast : undefined;
    });
  }

  setEpisodes(start: number, episodes: readonly EpisodeRow[]): void {
    const inUse = [this.viewport.inSight(), this.selection.range.value].filter((range) => range !== null);
    this.outline.setEpisodes(start, episodes, inUse);
    this.saveFolds();
  }

  setOpen(item: Item, open: boolean): void {
    this.viewport.hold();
    this.outline.setOpen(item, open);
    this.saveFolds();
  }

  toggle(item: Item): void {
    this.setOpen(item, !this.outline.isOpen(item));
  }

  jumpTo(turn: number): void {
    const item = turnItem(Math.max(1, Math.min(turn, this.outline.turnCount.value)));
    this.outline.uncover(item.from);
    this.selection.moveTo(item);
    this.viewport.reveal(item, 'top');
    this.saveFolds();
  }

  showHit(turn: number, query: string): void {
    this.outline.setOpen(turnItem(turn), true);
    this.hit.value = { turn, query, isRevealed: false };
    this.jumpTo(turn);
  }

  /** Brings the last episode's line low into the view, with the earlier ones above it. */
  showOverview(): void {
    const { episodes } = this.outline;
    const line = episodes.lines.at(-1);
    if (!line || episodes.countIn({ from: 1, to: line.from }) < 2) return;
    this.viewport.reveal(line, 'low');
  }

  /** The turn's pin, as opposed to a note that was pinned at it. */
  pinOf(turn: number): PinRow | undefined {
    return this.pins.value.get(turn)?.find((pin) => pin.turn === turn && pin.text === undefined);
  }

  togglePin(turn: number): void {
    const pin = this.pinOf(turn);
    this.bridge.post(pin ? { type: 'unpin', id: pin.id } : { type: 'pin', turn });
  }

  knownBody(row: TurnRow): TurnBody | undefined {
    return this.bodies.get(row);
  }

  async loadBody(row: TurnRow): Promise<TurnBody> {
    const body = this.bodies.get(row) ?? (await this.bridge.ask('turn', { n: row.n }));
    this.bodies.set(row, body);
    if (this.bodies.size > BODIES_KEPT) this.bodies.delete(this.bodies.keys().next().value!);
    return body;
  }

  private saveFolds(): void {
    this.bridge.save({ folds: this.outline.episodes.saved });
  }

  private bySlot<T>(entries: readonly T[], turnOf: (entry: T) => number): Map<number, T[]> {
    const slots = new Map<number, T[]>();
    for (const entry of entries) {
      const slot = this.outline.ownerOf(turnOf(entry));
      if (!slots.get(slot)?.push(entry)) slots.set(slot, [entry]);
    }
    return slots;
  }
}
