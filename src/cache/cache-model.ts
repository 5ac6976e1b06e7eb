// What the API's prompt cache holds for a conversation, and what it has cost, worked out from the log's requests.

import { type Context, totalsOf } from '../conversation/context';
import { Conversation } from '../conversation/conversation';
import { type Cursor, type Handlers, ignoring } from '../conversation/cursor';
import type { HistoryEvent, LogEvent, NoteEvent, PromptEvent, RequestEvent } from '../conversation/events';
import { squashesOf } from '../conversation/history';
import { type ExpectedBill, type Lifetime, promptSize } from '../conversation/parts';
import { missDollars, receiptOf } from './bills';
import { clientReaches, type PlannedCut } from './client-marker';
import type { Catalog } from '../models/catalog';
import {
  Entries,
  type Entry,
  expiryOf,
  holdsMostOf,
  isInside,
  type Prefix,
  prefixAt,
  RENEWALS,
  type Search,
} from './entries';
import { effortOf } from '../models/known-models';
import { cachedSize, observe } from './observe';
import type { CacheState, Miss, Receipt, Renewal } from './cache-figures';

/** Less than this is written again by small things, such as a note on a turn that was already sent. */
const SMALLEST_MISS = 1_000;

/** The agent's latest request. */
interface Sent {
  request: RequestEvent;
  prefix: Prefix;
  end: Entry | undefined;
  lastTurn: number;
}

/** What the bills have shown so far. */
export interface Evidence {
  /** Both, until bills tell them apart. */
  renewals: readonly Renewal[];
  /** `failed` once a one-hour marker has not done what it should. */
  hour: 'unused' | 'used' | 'failed';
  /** The time since the agent's latest request, and what keeping warm has cost in it. */
  pause?: { since: number; dollars: number };
}

/** What a running client says of itself, and when it said so. */
export interface ClientReport {
  at: number;
  window: number;
  cache?: { expiresAt: number };
  /** Changes are made in it, and it builds the turns that come back anew, so no old entry holds them. */
  rebuildsTurns?: boolean;
}

type Lookup = Partial<Omit<Search, 'at' | 'effort'>> & { cut?: PlannedCut };

/** Every member first catches up with the conversation's events. */
export class CacheModel {
  /** The conversation at the event being followed, since each request is judged by the context that it sent. */
  private readonly past: Conversation;
  private readonly cursor: Cursor;
  private readonly entries = new Map<string, Entries>();
  private readonly misses = new Map<number, Miss>();
  private readonly receipts = new Map<number, Receipt>();
  private readonly learned: Evidence = { renewals: RENEWALS, hour: 'unused' };
  private readonly totals = { dollars: 0, upkeepDollars: 0 };
  private stayWarmLead = 0;
  private sent: Sent | undefined;
  private report: ClientReport | undefined;
  private lastRequestAt = -Infinity;
  /** Since the agent's latest request. */
  private change: { conclusions: number[]; expected?: ExpectedBill } | undefined;

  constructor(
    readonly conversation: Conversation,
    readonly catalog: Catalog,
  ) {
    this.past = new Conversation(conversation.start);
    this.cursor = conversation.cursor(this.handlers());
  }

  get evidence(): Readonly<Evidence> {
    this.catchUp();
    return this.learned;
  }

  get window(): number {
    return this.report?.window || this.catalog.info(this.conversation.model).window;
  }

  get rebuildsTurns(): boolean {
    return this.report?.rebuildsTurns === true;
  }

  /** For a transcript: the lifetime that its client gives to all that it writes. */
  get clientLifetime(): Lifetime | undefined {
    this.catchUp();
    return this.conversation.start.source === 'transcript' ? (this.sent?.end?.lifetime ?? '5m') : undefined;
  }

  /** The client knows when its request began, and of the requests that its transcript leaves out. */
  hear(report: ClientReport | undefined): void {
    this.catchUp();
    this.report = report;
    const { at = 0, cache } = report ?? {};
    const { end, request } = this.sent ?? {};
    if (cache && end && request && at >= request.at) this.entriesFor(request.model).setExpiry(end, cache.expiresAt);
  }

  /** The longest live entry that the next request could read. By default, one that is sure to be alive. */
  longest(at: number, search: Lookup = {}): Entry | undefined {
    const entry = this.longestStored(at, search);
    if (this.conversation.start.source !== 'transcript') return entry;
    const { context = this.conversation.context, cut } = search;
    return entry && clientReaches(context, entry.index, cut) ? entry : this.clientSystemEntry(at);
  }

  /** The same for the conversation's model and effort, whether or not a marker would find it. */
  longestStored(at: number, search: Lookup): Entry | undefined {
    const { renewal = this.evidence.renewals[0]!, context = this.conversation.context, through, lifetime } = search;
    const { model } = this.conversation;
    const effort = effortOf(this.catalog.info(model), this.conversation.effort);
    this.catchUp();
    return this.entriesFor(model).longest({ context, effort, at, renewal, through, lifetime });
  }

  expiryOf(entry: Entry): number {
    return expiryOf(entry, this.evidence.renewals[0]!);
  }

  /** The entry that stands for the cache as a whole. It is a dead one when too little has outlived it. */
  mainEntry(now: number): Entry | undefined {
    const live = this.longest(now);
    const latest = this.longest(Math.min(now, this.lastRequestAt));
    return latest && holdsMostOf(live, latest) ? live : latest;
  }

  state(now: number): CacheState {
    const entry = this.mainEntry(now);
    const cachedThrough = lastTurnOf(entry, this.conversation.context);
    return entry
      ? { cachedThrough, cachedTokens: entry.tokens, expiresAt: this.expiryOf(entry) }
      : { cachedThrough, cachedTokens: 0 };
  }

  isWarm(now: number): boolean {
    return (this.state(now).expiresAt ?? 0) > now;
  }

  /** When the next entry dies, and so the next moment at which a forecast can change by itself. */
  nextExpiry(now: number): number | undefined {
    this.catchUp();
    return this.entriesFor(this.conversation.model).nextExpiry(now);
  }

  missAt(replyTurn: number): Miss | undefined {
    this.catchUp();
    return this.misses.get(replyTurn);
  }

  receiptFor(conclusionId: number): Receipt | undefined {
    this.catchUp();
    return this.receipts.get(conclusionId);
  }

  /** One request at an unknown price makes its total unknown. */
  spent(): { dollars?: number; upkeepDollars?: number } {
    this.catchUp();
    const { dollars, upkeepDollars } = this.totals;
    return {
      dollars: Number.isNaN(dollars) ? undefined : dollars,
      upkeepDollars: Number.isNaN(upkeepDollars) ? undefined : upkeepDollars,
    };
  }

  /** True once it has followed every event. */
  catchUp(shouldPause?: () => boolean): boolean {
    return this.cursor.catchUp(shouldPause);
  }

  /** The client marks its system prompt in every request, so that is taken to live as long as the latest entry. */
  private clientSystemEntry(at: number): Entry | undefined {
    const { end, request } = this.sent ?? {};
    const { model, baseTokens } = this.conversation;
    if (!end || request?.model !== model || at >= expiryOf(end, 'expire')) return undefined;
    return { ...end, ...prefixAt([], -1), tokens: Math.min(baseTokens, end.tokens) };
  }

  private handlers(): Handlers {
    const pass = (event: LogEvent): void => this.past.apply(event);
    const change = (event: HistoryEvent): void => {
      if (event.unsent) return;
      const isRewrite = event.type === 'rewrite';
      const conclusions = [
        ...(this.change?.conclusions ?? []),
        ...(isRewrite ? squashesOf(event) : []).map(({ id }) => id),
      ];
      this.change = { conclusions, expected: isRewrite ? event.expected : undefined };
      pass(event);
    };
    // The forecast could not know what the user would type next.
    const grow = (event: PromptEvent | NoteEvent): void => {
      if (this.change?.expected) this.change.expected = withMoreWritten(this.change.expected, event.tokens);
      pass(event);
    };
    return {
      request: (request) => this.followRequest(request),
      rewrite: change,
      undo: change,
      redo: change,
      prompt: grow,
      note: grow,
      reply: pass,
      toolResult: pass,
      settings: pass,
      dropThinking: pass,
      rewind: pass,
      ...ignoring('start', 'toolStarted', 'stop', 'pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    };
  }

  private followRequest(request: RequestEvent): void {
    const { past, learned, catalog } = this;
    const dollars = catalog.dollars(request.model, request.usage) ?? NaN;
    this.totals.dollars += dollars;
    // A subagent has a cache of its own.
    if (request.purpose === 'subagent') return;
    past.apply(request);
    const entries = this.entriesFor(request.model);
    const isAgent = request.purpose === 'agent';
    if (isAgent) {
      this.noteMiss(request, entries);
      this.noteReceipts(request);
    }
    const { end, evidence, hourFailed } = observe(entries, request, past, catalog.info(request.model));
    if (evidence) {
      this.stayWarmLead += evidence === 'stayWarm' ? 1 : -1;
      learned.renewals = this.stayWarmLead === 0 ? RENEWALS : [this.stayWarmLead > 0 ? 'stayWarm' : 'expire'];
    }
    if (hourFailed) learned.hour = 'failed';
    else if (request.usage.cacheWrite1h > 0 && learned.hour === 'unused') learned.hour = 'used';

    this.lastRequestAt = Math.max(this.lastRequestAt, request.at);
    if (isAgent) {
      this.sent = {
        request,
        prefix: prefixAt(past.context, past.context.length - 1),
        end,
        lastTurn: past.turns.length,
      };
      this.change = undefined;
      learned.pause = { since: request.at, dollars: 0 };
    } else if (request.purpose === 'keepWarm') {
      this.totals.upkeepDollars += dollars;
      if (learned.pause) learned.pause.dollars += dollars;
    }
  }

  private noteMiss(request: RequestEvent, entries: Entries): void {
    const { sent, past } = this;
    if (!sent || cachedSize(sent.request.usage) === 0) return;
    const { usage, at } = request;
    const size = promptSize(usage);
    const grew = isInside(sent.prefix, past.context);
    const sentBefore = grew ? cachedSize(sent.request.usage) : size - this.unsentTokens(sent);
    const tokens = Math.min(sentBefore, size) - usage.cacheRead;
    if (tokens < SMALLEST_MISS) return;

    const isLatestDead = !sent.end || at >= expiryOf(sent.end, 'expire');
    const expired = isLatestDead && (grew || entries.largest(at) < usage.cacheRead + SMALLEST_MISS);
    let cause: Miss['cause'] = !grew && this.change ? 'squash' : 'unknown';
    const info = this.catalog.info(request.model);
    const isSame =
      request.model === sent.request.model && effortOf(info, request.effort) === effortOf(info, sent.request.effort);
    if (!isSame || request.missReason === 'model_changed') cause = 'model';
    else if (expired) cause = 'expiry';

    this.misses.set(past.turns.length + 1, { cause, tokens, dollars: missDollars(this.catalog, request, tokens) });
  }

  /** New turns and new conclusions: they had to be written once. */
  private unsentTokens({ lastTurn }: Sent): number {
    const { context, conclusions } = this.past;
    const older = context.findLastIndex((segment) => segment.first <= lastTurn);
    const fresh = conclusions.filter(({ id, from }) => from <= lastTurn && this.change?.conclusions.includes(id));
    return totalsOf(context).end - (context[older]?.end ?? 0) + fresh.reduce((sum, { tokens }) => sum + tokens, 0);
  }

  /** Rewrites with no request between them share one, and the last one's forecast is for all of them. */
  private noteReceipts(request: RequestEvent): void {
    if (!this.change?.expected) return;
    const receipt = receiptOf(this.catalog, request, this.change.expected, this.learned.renewals);
    const { conclusions } = this.change;
    for (const { id } of this.past.conclusions) if (conclusions.includes(id)) this.receipts.set(id, receipt);
  }

  private entriesFor(model: string): Entries {
    if (!this.entries.has(model)) this.entries.set(model, new Entries());
    return this.entries.get(model)!;
  }
}

/** The last turn that an entry holds whole: 0 for the system prompt alone, -1 for no entry. */
export function lastTurnOf(entry: Entry | undefined, context: Context): number {
  if (!entry) return -1;
  const segment = context[entry.index];
  return segment?.kind === 'conclusion' ? segment.conclusion.to : (segment?.first ?? 0);
}

function withMoreWritten({ expire, stayWarm }: ExpectedBill, tokens: number): ExpectedBill {
  return {
    expire: { ...expire, cacheWrite: expire.cacheWrite + tokens },
    stayWarm: { ...stayWarm, cacheWrite: stayWarm.cacheWrite + tokens },
  };
}
