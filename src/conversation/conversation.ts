import { type Context, rebuildFrom, type Segment, totalsOf } from './context';
import { Cursor, type Handlers } from './cursor';
import type {
  EventOf,
  HistoryEvent,
  LogEvent,
  NoteEvent,
  PinEvent,
  ProposalEvent,
  RequestEvent,
  StartEvent,
} from './events';
import {
  type Conclusion,
  EMPTY_HISTORY,
  firstDifference,
  type History,
  historyAfter,
  historyAfterRewind,
  type Layout,
  squashesOf,
} from './history';
import { type Effort, promptSize, type Range } from './parts';
import { Meter } from './meter';
import { newTurn, type ReplyTurn, type Turn } from './turn';

/** A context, worked out up to some turn. */
interface View {
  segments: Segment[];
  staleFrom: number;
}

/** A log, folded. Its state depends on the events applied and on nothing else. */
export class Conversation {
  readonly events: LogEvent[] = [];
  /** Turn n is at index n - 1. */
  readonly turns: Turn[] = [];
  readonly pins = new Map<number, PinEvent>();
  readonly proposals = new Map<number, ProposalEvent>();
  readonly dismissed: Range[] = [];
  /** Whether an episode starts at a turn, where the user has said so. */
  readonly episodeStarts = new Map<number, boolean>();
  history: History = EMPTY_HISTORY;
  /** The layout just after each event that changed it, in the log's order. */
  readonly layouts = new Map<HistoryEvent | EventOf<'rewind'>, Layout>();
  /** Goes up whenever the context changes other than by growing. */
  rewrites = 0;
  /** The folder that the agent works in. */
  cwd: string;
  model: string;
  effort: Effort | undefined;
  /** The range that the agent was last invited to squash. */
  lastHint: NoteEvent['hint'];
  private customTitle: string | undefined;
  private highestId = 0;
  private readonly meter: Meter;
  private readonly view: View = { segments: [], staleFrom: Infinity };
  private otherViews: (View & { layout: Layout })[] = [];
  /** From the first `unsent` event on, the history without them. */
  private sent: (View & { history: History }) | undefined;
  private readonly readers = new Map<unknown, unknown>();

  constructor(readonly start: StartEvent) {
    this.events.push(start);
    this.meter = new Meter(start.tokens);
    this.cwd = start.cwd;
    this.model = start.model;
    this.effort = start.effort;
  }

  static from(events: readonly LogEvent[]): Conversation {
    const [start] = events;
    if (start?.type !== 'start') throw new Error('The log does not begin with a start event.');
    const conversation = new Conversation(start);
    for (let index = 1; index < events.length; index++) conversation.apply(events[index]!);
    return conversation;
  }

  /** What the model is sent now. The array is updated in place: copy it to keep it. */
  get context(): Context {
    return this.refreshed(this.view, this.history.layout);
  }

  /** What requests are made from. A transcript's client goes on sending the turns that are squashed here. */
  get sentContext(): Context {
    return this.sent ? this.refreshed(this.sent, this.sent.history.layout) : this.context;
  }

  /** The history as a transcript's client has it. */
  get sentHistory(): History {
    return (this.sent ?? this).history;
  }

  /** System prompt and tools, plus whatever the last request held that no turn explains. */
  get baseTokens(): number {
    return this.meter.base;
  }

  get contextTokens(): number {
    return this.baseTokens + totalsOf(this.context).end;
  }

  /** True while `contextTokens` is exactly what the API last counted. */
  get isMeasured(): boolean {
    return this.meter.lastKey === totalsOf(this.context).key;
  }

  /** Measured tokens per estimated token so far; 1 until there is enough to tell. */
  get calibration(): number {
    return this.meter.calibration;
  }

  get conclusions(): readonly Conclusion[] {
    return this.history.layout.conclusions;
  }

  get clearedThrough(): number {
    return this.history.layout.clearedThrough;
  }

  get title(): string {
    return this.customTitle ?? this.turns.find((turn) => turn.kind === 'prompt')?.event.title ?? 'New conversation';
  }

  /** For the next squash, pin or proposal. */
  get nextId(): number {
    return this.highestId + 1;
  }

  turn(n: number): Turn | undefined {
    return this.turns[n - 1];
  }

  /** The original turns of a range, squashed or not, without abandoned ones. */
  turnsIn({ from, to }: Range): Turn[] {
    return this.turns.slice(from - 1, to).filter((turn) => !turn.abandoned);
  }

  conclusionAt(turn: number): Conclusion | undefined {
    return this.conclusions.find(({ from, to }) => from <= turn && turn <= to);
  }

  /** A cursor over the events from this index on. */
  cursor(handlers: Handlers, from?: number): Cursor {
    return new Cursor(this.events, handlers, from);
  }

  /** The conversation's one reader of this kind. It is made on first use, and lives as long as the conversation. */
  reader<Reader>(kind: new (conversation: Conversation) => Reader): Reader {
    if (!this.readers.has(kind)) this.readers.set(kind, new kind(this));
    return this.readers.get(kind) as Reader;
  }

  /** The context that this event would give, without applying it. It is good until the next event. */
  contextAfter(event: HistoryEvent): Context {
    const { layout } = historyAfter(this.history, event, this.turns.length);
    let view = this.otherViews.find((each) => each.layout === layout);
    if (!view) {
      view = { layout, segments: [...this.context], staleFrom: firstDifference(this.history.layout, layout) };
      const { undo, redo } = this.history;
      // Undo and Redo are priced after every turn, so their contexts are kept and only extended.
      if (layout === undo?.layout || layout === redo?.layout) this.otherViews.push(view);
    }
    return this.refreshed(view, layout);
  }

  apply(event: LogEvent): void {
    switch (event.type) {
      case 'prompt':
      case 'reply':
        if (event.turn !== this.turns.length + 1)
          throw new Error(`Turn ${event.turn} follows turn ${this.turns.length}.`);
        this.turns.push(newTurn(event));
        this.invalidate(event.turn);
        break;
      case 'toolStarted':
        this.reply(event.turn).started.push(event.callId);
        break;
      case 'toolResult':
        this.reply(event.turn).results.push(event);
        this.grow(event.turn, event.tokens);
        break;
      case 'note':
        this.addNote(event);
        break;
      case 'request':
        this.measure(event);
        break;
      case 'stop':
        this.existing(event.turn).stopped = event.closed ? 'closing' : 'user';
        break;
      case 'rewrite':
      case 'undo':
      case 'redo':
        this.revise(event);
        break;
      case 'pin':
        this.pins.set(event.id, event);
        break;
      case 'unpin':
        this.pins.delete(event.id);
        break;
      case 'proposal':
        this.proposals.set(event.id, event);
        break;
      case 'withdraw':
        this.proposals.delete(event.id);
        break;
      case 'dismiss':
        this.dismissed.push(event);
        break;
      case 'episode':
        this.episodeStarts.set(event.turn, event.starts);
        break;
      case 'settings':
        this.customTitle = event.title ?? this.customTitle;
        this.cwd = event.cwd ?? this.cwd;
        this.model = event.model ?? this.model;
        this.effort = event.effort ?? this.effort;
        break;
      case 'dropThinking':
        for (const turn of this.turns.slice((event.since ?? 1) - 1)) turn.lostThinking = true;
        this.rewritten(event.since ?? 1);
        break;
      case 'rewind':
        this.rewind(event);
        break;
      default:
        event.type satisfies 'start';
        throw new Error(`An event of type "${event.type}" cannot stand here.`);
    }
    if ('id' in event) this.highestId = Math.max(this.highestId, event.id);
    this.events.push(event);
  }

  private addNote(note: NoteEvent): void {
    this.grow(note.turn, note.tokens).notes.push(note);
    this.lastHint = note.hint ?? this.lastHint;
    const conclusion = this.conclusions.at(-1);
    if (conclusion?.to !== note.turn) return;
    conclusion.notes.push(note);
    conclusion.tokens += note.tokens;
  }

  private revise(event: HistoryEvent): void {
    for (const { id, from, to } of event.type === 'rewrite' ? squashesOf(event) : []) {
      if (!(this.turn(from) && this.turn(to) && from <= to))
        throw new Error(`A squash names turns ${from}–${to}, and there are ${this.turns.length}.`);
      this.highestId = Math.max(this.highestId, id);
    }
    if (event.unsent) this.sent ??= { history: this.history, segments: [...this.context], staleFrom: Infinity };
    this.rewritten(Infinity, (history) => historyAfter(history, event, this.turns.length), event.unsent);
    this.layouts.set(event, this.history.layout);
  }

  private rewind(event: EventOf<'rewind'>): void {
    const { abandoned, revived } = event;
    for (const n of abandoned) this.existing(n).abandoned = true;
    for (const n of revived) this.existing(n).abandoned = false;
    const changed = [...abandoned, ...revived].reduce((lowest, n) => Math.min(lowest, n), Infinity);
    this.rewritten(changed, (history) => historyAfterRewind(history, changed));
    this.layouts.set(event, this.history.layout);
  }

  private measure(request: RequestEvent): void {
    if (request.purpose !== 'agent' || request.key !== totalsOf(this.sentContext).key) return;
    this.invalidate(this.meter.measure(this.sentContext, promptSize(request.usage)));
  }

  /** The turns have changed from this one on, and the history moves on by `step`. */
  private rewritten(fromTurn: number, step = (history: History): History => history, isUnsent = false): void {
    for (const holder of this.sent && !isUnsent ? [this, this.sent] : [this]) {
      const before = holder.history.layout;
      holder.history = step(holder.history);
      fromTurn = Math.min(fromTurn, firstDifference(before, holder.history.layout));
    }
    this.rewrites++;
    this.otherViews = [];
    if (!isUnsent) this.meter.rewritten(fromTurn);
    this.invalidate(fromTurn);
  }

  private invalidate(fromTurn: number): void {
    this.view.staleFrom = Math.min(this.view.staleFrom, fromTurn);
    if (this.sent) this.sent.staleFrom = Math.min(this.sent.staleFrom, fromTurn);
    for (const view of this.otherViews) view.staleFrom = Math.min(view.staleFrom, fromTurn);
  }

  private refreshed(view: View, layout: Layout): Context {
    if (view.staleFrom !== Infinity) rebuildFrom(view.segments, view.staleFrom, { turns: this.turns, layout });
    view.staleFrom = Infinity;
    return view.segments;
  }

  private grow(n: number, tokens: number): Turn {
    const turn = this.existing(n);
    turn.tokens += tokens;
    this.invalidate(n);
    return turn;
  }

  private existing(n: number): Turn {
    const turn = this.turn(n);
    if (!turn) throw new Error(`An event names turn ${n}, and there are ${this.turns.length}.`);
    return turn;
  }

  private reply(n: number): ReplyTurn {
    const turn = this.existing(n);
    if (turn.kind !== 'reply') throw new Error(`Turn ${n} is a prompt, so it has no tool call.`);
    return turn;
  }
}
