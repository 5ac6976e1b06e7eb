import { batch, computed, signal, type Signal } from '@preact/signals';
import { isConsultation } from '../../src/conversation/consultation';
import type { StreamChannel, ToHost, ToWebview } from '../../src/protocol';
import { Drafts } from '../composer/typed-drafts';
import type { Activity, Command, Preview, TurnRow, ViewState } from '../../src/views';
import { Bridge, type EditorApi } from './bridge';
import { turnItem } from './outline';
import { sameRange } from './ranges';
import { type StateSignals, TimelineState } from './timeline-state';

type Panel = 'search' | 'picture';

/** Of a running command, only the end is shown; the whole is in its turn afterwards. */
const OUTPUT_KEPT = 8_000;

/** Everything that the sidebar draws. Each field is its own signal, so a patch redraws only what reads it. */
export class Store {
  readonly bridge: Bridge;
  readonly state: StateSignals = {
    hasKey: signal(false),
    hasPlugin: signal(null),
    trusted: signal(true),
    transcriptsFound: signal(0),
    recentTranscripts: signal([]),
    keepWarm: signal(false),
    sendsWith: signal({}),
    approvalMode: signal('ask'),
    header: signal(null),
    conclusions: signal([]),
    clearedThrough: signal(0),
    pins: signal([]),
    proposals: signal([]),
    advice: signal(null),
    activity: signal<Activity>({ state: 'idle' }),
    queued: signal([]),
    todos: signal([]),
    jobs: signal([]),
    offScreen: signal([]),
    preview: signal(null),
    notice: signal(null),
    replay: signal(null),
  };
  readonly streams: Record<StreamChannel, Signal<string>> = {
    reply: signal(''),
    thinking: signal(''),
    call: signal(''),
    output: signal(''),
    summary: signal(''),
  };
  readonly connected = signal(false);
  readonly conversation = signal<string | null>(null);
  readonly panel = signal<Panel | undefined>(undefined);
  readonly drafts: Drafts;
  /** The preview's summary as typed, which runs ahead of the host's echo. */
  readonly summary = signal('');
  /** The control that takes the focus as soon as it is drawn. */
  readonly wantsFocus = signal<'composer' | 'summary' | 'search' | undefined>(undefined);
  readonly now = signal(Date.now());
  /** A transcript is opened to be looked over, and a conversation with the agent to be carried on. */
  private wantsOverview = false;
  private readonly current: Signal<TimelineState>;

  readonly isRunning = computed(() => this.state.activity.value.state !== 'idle');
  /** The question or the plan that waits for the user. */
  readonly consultation = computed(() => {
    const activity = this.state.activity.value;
    return activity.state === 'asking' && isConsultation(activity.approval) ? activity.approval : undefined;
  });
  readonly isTranscript = computed(() => this.state.header.value?.source === 'transcript');
  readonly isEmpty = computed(() => this.timeline.outline.turnCount.value === 0 && !this.isRunning.value);
  readonly cacheIsWarm = computed(() => {
    const cache = this.state.header.value?.cache;
    return cache !== undefined && cache.cachedThrough >= 0 && (cache.expiresAt ?? 0) > this.now.value;
  });

  constructor(api: EditorApi) {
    this.bridge = new Bridge(api);
    this.current = signal(new TimelineState(0, this.state, this.bridge));
    this.drafts = new Drafts(this.bridge);
    setInterval(() => (this.now.value = Date.now()), 1_000);
    this.cacheIsWarm.subscribe(() => this.timeline.selection.refresh());
  }

  get timeline(): TimelineState {
    return this.current.value;
  }

  post(message: ToHost): void {
    this.bridge.post(message);
  }

  run(command: Command): void {
    this.post({ type: 'command', command });
  }

  showPanel(panel: Panel | undefined): void {
    this.panel.value = panel;
    if (panel === 'search') this.wantsFocus.value = 'search';
    else this.timeline.hit.value = undefined;
    if (!panel) this.timeline.viewport.focus();
  }

  receive(message: ToWebview): void {
    batch(() => this.apply(message));
    if (message.type === 'state' || message.type === 'reset') this.keepFocus();
  }

  /** When a change removes the focused control, the keyboard goes on from the timeline. */
  private keepFocus(): void {
    const focused = document.activeElement;
    setTimeout(() => {
      const isLost = focused?.isConnected === false && document.activeElement === document.body;
      if (isLost && document.hasFocus()) this.timeline.viewport.focus();
    });
  }

  private apply(message: ToWebview): void {
    const { outline } = this.timeline;
    switch (message.type) {
      case 'reset':
        return this.reset(message.conversation, message.turnCount, message.state);
      case 'state':
        return this.patch(message.patch);
      case 'turns':
        return this.addRows(message.rows);
      case 'phases':
        return outline.setGroups(message.start, message.groups);
      case 'episodes':
        return this.timeline.setEpisodes(message.start, message.episodes);
      case 'stream': {
        const stream = this.streams[message.channel];
        const text = stream.value + message.text;
        stream.value = message.channel === 'output' ? text.slice(-OUTPUT_KEPT) : text;
        if (message.channel === 'reply') this.timeline.streamed = text.trim();
        return;
      }
      case 'streamEnd':
        this.streams[message.channel].value = '';
        return;
      case 'answer':
        return this.bridge.answered(message);
      case 'show':
        return this.showPanel(message.panel);
      case 'insert':
        this.drafts.setText(
          this.drafts.text.value + (/\S$/.test(this.drafts.text.value) && message.text ? ' ' : '') + message.text,
        );
        this.wantsFocus.value = 'composer';
        return;
      case 'handBack':
        this.drafts.takeBack(message.text);
        this.drafts.setImages([...message.images, ...this.drafts.images.value]);
        this.wantsFocus.value = 'composer';
    }
  }

  private reset(conversation: string | null, turnCount: number, state: ViewState): void {
    const { saved } = this.bridge;
    const isSame = saved.conversation === conversation;
    const timeline = new TimelineState(turnCount, this.state, this.bridge, isSame ? saved.folds : undefined);
    this.current.value = timeline;
    this.conversation.value = conversation;
    this.drafts.enter(conversation, state.header, turnCount);
    this.connected.value = true;
    this.panel.value = undefined;
    this.state.preview.value = null;
    for (const stream of Object.values(this.streams)) stream.value = '';
    this.wantsOverview = !isSame && state.header?.source === 'transcript' && !state.preview;
    if (isSame) {
      timeline.viewport.position.value = saved.position ?? 'end';
      timeline.selection.set(saved.selection ?? null);
    } else {
      this.bridge.save({ conversation, position: 'end', selection: null, folds: undefined });
    }
    this.patch(state);
    // Coming back into view must not take the focus from the editor.
    this.wantsFocus.value = undefined;
  }

  private addRows(rows: TurnRow[]): void {
    const { outline } = this.timeline;
    const added = rows.findLast((row) => row.n > outline.turnCount.value);
    outline.setRows(rows);
    if (this.wantsOverview) this.timeline.showOverview();
    this.wantsOverview = false;
    // An answer that has just streamed in is being read, so it stays whole.
    if (added?.kind === 'reply' && !added.calls && added.more) outline.setOpen(turnItem(added.n), true);
  }

  private patch(patch: Partial<ViewState>): void {
    const { state, timeline } = this;
    const before = state.preview.value;
    for (const [key, value] of Object.entries(patch)) (state[key as keyof ViewState] as Signal<unknown>).value = value;
    this.now.value = Date.now();
    const preview = state.preview.value;
    const moved = !sameRange(before, preview);
    if (preview && (moved || preview.summaryVersion !== before?.summaryVersion)) this.summary.value = preview.summary;
    if (moved || 'conclusions' in patch || 'clearedThrough' in patch) {
      const { conclusions, clearedThrough } = state;
      timeline.outline.setCovers({ conclusions: conclusions.value, clearedThrough: clearedThrough.value, preview });
    }
    if (patch.clearedThrough) timeline.selection.dropThrough(patch.clearedThrough);
    if (moved) this.previewMoved(before, preview);
    if (patch.activity && this.conversation.value) this.drafts.rescueAnswer(this.conversation.value, patch.activity);
    if (patch.header) timeline.selection.refresh();
  }

  private previewMoved(before: Preview | null, preview: Preview | null): void {
    const { outline, selection, viewport } = this.timeline;
    const from = Math.min((preview ?? before)!.from, outline.turnCount.value);
    const item = outline.coverAt(from) ?? outline.itemsAt(outline.ownerOf(from)).at(-1) ?? turnItem(from);
    selection.set(null);
    selection.moveTo(item);
    viewport.reveal(item, 'top');
    if (!preview) return;
    // The preview needs the room.
    if (this.panel.value === 'picture') this.panel.value = undefined;
    this.wantsFocus.value = 'summary';
  }
}
