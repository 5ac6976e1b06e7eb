// Turns the entries of one agent into facts, a line at a time. Nothing here looks ahead: where a later line changes an
// earlier fact, `revisedFrom` says so. That is what makes following a file equal to opening it afresh.

import { textOf } from '../../conversation/blocks';
import { type Effort, promptSize } from '../../conversation/parts';
import { isObject } from '../../conversation/format';
import { Calls } from './call-pairing';
import { blocksOf, replyBlocks, resultBlocks, userContent } from '../lines/content';
import { type Entry, listOf, modelOf, objectOf, stringOf, usageOf } from '../lines/entry';
import { HookRows } from './hook-rows';
import { preservedBy } from './preserved';
import { isBuilt, marksRewind, PluginRecords } from '../lines/plugin-lines';
import { type CompactionStep, type Fact, type Place, placeIn, type ReplyStep, type ThreadStep } from './facts';
import type { Problem } from '../lines/line';
import { isMarked, markedSizes, writtenConclusion } from '../lines/marks';
import { Title } from './title';

const EFFORTS: Effort[] = ['low', 'medium', 'high', 'xhigh', 'max'];
const MOST_IN_FLIGHT = 8;
const AFTER_REPLY = new Set<unknown>(['api-request', 'cost-state', 'turn_duration', 'stop_hook_summary']);

/** What is known of the conversation as a whole. */
interface Origin {
  at?: number;
  cwd?: string;
  model?: string;
  baseTokens?: number;
}

interface Link {
  uuid: string;
  parentUuid: string | undefined;
  at: number;
  /** The place of its parent. */
  above: Place;
}

export class Thread {
  readonly facts: Fact[] = [];
  readonly origin: Origin = {};
  readonly problems: Problem[] = [];
  readonly sessions = new Set<string>();
  /** By the uuid of each line that was read. */
  readonly places = new Map<string, Place>();
  readonly calls = new Calls(this.facts, (index) => this.revise(index));
  /** The first fact that has changed since this was last reset; -1 for the origin. */
  revisedFrom = Infinity;
  /** The last reply, or a hook's compaction, until a line shows that it has ended. */
  openStep: ThreadStep | undefined;
  /** The turn of the latest prompt, on any branch. */
  lastPrompt = 0;
  private turnCount = 0;
  private tip: ThreadStep | undefined;
  private readonly title = new Title();
  private readonly missingParents = new Map<string, Place>();
  private readonly replies = new Map<string, ReplyStep>();
  private readonly records = new PluginRecords();
  private readonly hookRows = new HookRows({ places: this.places, calls: this.calls, records: this.records });
  private boundary: { metadata: Entry; place: Place; uuid: string; at: number } | undefined;
  /** The last compaction, while lines of a hook may still follow it. `at` is the time of its boundary. */
  private compaction: { step: CompactionStep; index: number; at: number; hasEnded?: true } | undefined;
  private titleEntries = 0;
  private lastAt = 0;
  private lastInputAt = 0;

  add(entry: Entry, line: number): void {
    const uuid = stringOf(entry.uuid);
    const isMessage = entry.type === 'user' || entry.type === 'assistant';
    const { content, role } = objectOf(entry.message);
    if (uuid && !isMessage && role !== undefined)
      this.problems.push({ line, reason: 'It is a message whose type is neither "user" nor "assistant".' });
    if (isMessage && !(uuid && (typeof content === 'string' || Array.isArray(content)))) {
      this.problems.push({ line, reason: `It is a message with no ${uuid ? 'content' : 'uuid'}.` });
    }
    if (AFTER_REPLY.has(entry.subtype ?? entry.type)) this.openStep = undefined;
    if (!uuid) {
      if (this.title.takeEntry(entry)) this.addTitle(`title-${++this.titleEntries}`);
      return;
    }
    if (this.places.has(uuid)) return;

    const at = (this.lastAt = Date.parse(stringOf(entry.timestamp) ?? '') || this.lastAt);
    this.learn('at', at || undefined);
    this.learn('cwd', stringOf(entry.cwd));
    if (typeof entry.sessionId === 'string') this.sessions.add(entry.sessionId);
    const link = { uuid, parentUuid: stringOf(entry.parentUuid), at, above: this.placeAbove(entry) };
    if (this.isLateError(entry, link)) return;
    this.records.add(entry);
    const place = this.addHookLine(entry, link) ?? this.place(entry, link);
    this.places.set(uuid, place);
    const awaited = this.missingParents.get(uuid);
    if (awaited && place.step) awaited.step = place.step;
  }

  /**
   * The client can write the errors of a retried request after the replies that followed it, and link on from them.
   * That looks like a rewind, but the model still has those replies. With no place, the line is a missing parent.
   */
  private isLateError(entry: Entry, { above, at }: Link): boolean {
    return entry.subtype === 'api_error' && above.step !== this.tip && at <= (this.tip?.at ?? 0);
  }

  private place(entry: Entry, link: Link): Place {
    this.hookRows.pass(entry, link.uuid);
    if (entry.type === 'assistant') return this.addReplyLine(entry, link);
    if (entry.subtype === 'compact_boundary') return this.addBoundary(entry, link);
    if (entry.isCompactSummary === true) return this.addCompaction(entry, link);
    if (marksRewind(entry)) return this.addRewind(link);
    if (entry.type === 'progress') {
      this.calls.addAgent(entry.parentToolUseID, objectOf(entry.data).agentId);
      return link.above;
    }
    if (entry.type === 'user' || entry.subtype === 'api_error') this.lastInputAt = Math.max(this.lastInputAt, link.at);
    return this.addUserLine(entry, link);
  }

  /** A parent that is not in the file, or not yet, is taken to be the end of the conversation so far. */
  private placeAbove({ parentUuid }: Entry): Place {
    if (parentUuid === null) return { step: undefined };
    if (typeof parentUuid !== 'string') return { step: this.tip };
    const known = this.places.get(parentUuid) ?? this.missingParents.get(parentUuid);
    if (known) return known;
    const assumed = { step: this.tip };
    this.missingParents.set(parentUuid, assumed);
    return assumed;
  }

  private addUserLine(entry: Entry, link: Link): Place {
    const { uuid, at } = link;
    const results = listOf(objectOf(entry.message).content).filter((block) => objectOf(block).type === 'tool_result');
    let place = results.length > 0 ? { step: link.above.step, owner: link.above.owner } : link.above;
    if (entry.type === 'user') place = this.rewoundTo(place, link);
    for (const block of results) this.calls.addResult(objectOf(block), entry, at, place);

    // In a forked session, this is all that is left of the prompts of a conclusion's range.
    const holdsPrompts = isBuilt(entry) && place.step?.kind === 'reply' && place.step.written;
    const content = userContent(holdsPrompts ? { type: 'user', message: entry.message } : entry);
    if (content.own.length > 0) {
      place = this.addStep({ kind: 'prompt', ...this.begin(link, place.step), content: content.own });
      if (this.title.takePrompt(content)) this.addTitle(`${uuid}/title`);
    } else if (entry.type === 'user' && results.length === 0 && content.notes.length > 0) this.moveTo(place.step, link);
    content.notes.forEach((text, index) => this.facts.push({ kind: 'note', id: `${uuid}/${index}`, uuid, at, text }));
    return place;
  }

  private addReplyLine(entry: Entry, link: Link): Place {
    const message = objectOf(entry.message);
    const blocks = replyBlocks(message.content);
    const model = modelOf(message);
    const isFiller = !model && (entry.isApiErrorMessage === true || textOf(blocks) === 'No response requested.');
    if (isFiller || !isObject(entry.message)) return link.above;

    const messageId = stringOf(message.id) ?? link.uuid;
    const earlier = this.replies.get(messageId);
    const { step: above } = link.above;
    const continues = earlier !== undefined && (above === earlier.parent || isInFlight(earlier, above));
    const reply = continues ? earlier : this.addReply(entry, link, earlier !== undefined);
    this.replies.set(messageId, reply);
    this.revise(reply.index);
    for (const block of blocks) {
      if (block.type !== 'tool_use' || this.calls.addCall(block, reply)) reply.content.push(block);
    }
    this.openStep = message.stop_reason ? undefined : reply;
    reply.callsTools ||= message.stop_reason === 'tool_use';
    if (reply.request && continues) {
      const usage = usageOf(message);
      if (usage.output >= reply.request.usage.output && promptSize(usage) > 0) reply.request.usage = usage;
    }
    return placeIn(reply, continues ? above : undefined);
  }

  private addReply(entry: Entry, link: Link, isCopy: boolean): ReplyStep {
    const message = objectOf(entry.message);
    const model = modelOf(message);
    const usage = usageOf(message);
    const wasBilled = model !== undefined && promptSize(usage) > 0 && !isCopy && !isMarked(entry);
    const written = writtenConclusion(entry);
    const { baseTokens, sizes } = markedSizes(entry);
    const reply: ReplyStep = {
      kind: 'reply',
      ...this.begin(link, link.above.step),
      index: this.facts.length,
      content: [],
      cwd: stringOf(entry.cwd),
      // The lines that we write only copy it from another.
      branch: isMarked(entry) ? undefined : stringOf(entry.gitBranch),
      request: wasBilled
        ? {
            // The client sends a request as soon as it has the last prompt or result, or retries one that failed.
            startedAt: Math.min(this.lastInputAt || link.at, link.at),
            model,
            effort: EFFORTS.find((effort) => effort === entry.effort),
            usage,
            missReason: stringOf(objectOf(objectOf(message.diagnostics).cache_miss_reason).type),
          }
        : undefined,
      callsTools: false,
      written,
      sizes,
    };
    this.learn('model', model);
    this.learn('baseTokens', wasBilled ? 0 : baseTokens);
    for (const session of written?.sessions ?? []) this.sessions.add(session);
    this.addStep(reply);
    return reply;
  }

  private addBoundary(entry: Entry, { uuid, at }: Link): Place {
    const metadata = objectOf(entry.compactMetadata);
    const named = this.places.get(stringOf(entry.logicalParentUuid) ?? '')?.step;
    const keepsMessages = isObject(metadata.preservedMessages) || isObject(metadata.preservedSegment);
    this.compaction = this.openStep = undefined;
    this.boundary = { uuid, at, metadata, place: { step: keepsMessages ? this.tip : (named ?? this.tip) } };
    return this.boundary.place;
  }

  /** A compaction by a hook has no summary, unless the hook let the client write one. */
  private addCompaction(entry: Entry | undefined, link: Link): Place {
    const { metadata, place, at = 0 } = this.boundary ?? { metadata: {} as Entry, place: { step: this.tip } };
    this.boundary = undefined;
    const step: CompactionStep = {
      kind: 'compaction',
      announced: this.records.takeEvent(),
      ...this.begin(link, place.step),
      summary: textOf(resultBlocks(blocksOf(objectOf(entry?.message).content))),
      trigger: stringOf(metadata.trigger),
      preserved: preservedBy(metadata, this.places),
    };
    this.compaction = step.parent && { step, index: this.facts.length, at };
    this.addStep(step);
    this.lastInputAt = Math.max(this.lastInputAt, link.at);
    place.step = step;
    return place;
  }

  /** The place of a line that a hook kept or built, and undefined for any other. */
  private addHookLine(entry: Entry, link: Link): Place | undefined {
    const isCopy = typeof entry.copyOf === 'string';
    const { boundary } = this;
    if (!isCopy && !isBuilt(entry)) {
      // The lines of the command that asked for it come in the middle, and are older.
      if (link.at > (this.compaction?.at ?? Infinity)) this.endCompaction();
      return undefined;
    }
    if (boundary?.place.step)
      this.addCompaction(undefined, { ...link, uuid: boundary.uuid, at: boundary.at }).rowsKept = 0;
    if (!this.compaction || (this.compaction.hasEnded && !isCopy)) return undefined;
    const { step, index } = this.compaction;
    if (!step.rows) this.hookRows.open(step);
    this.openStep = step;
    this.revise(index);
    return this.hookRows.add(entry, link.uuid, step);
  }

  private endCompaction(): void {
    if (this.openStep === this.compaction?.step) this.openStep = undefined;
    if (this.compaction) this.compaction.hasEnded = true;
  }

  private addRewind(link: Link): Place {
    const place = this.rewoundTo(link.above, link);
    this.moveTo(place.step, link);
    return place;
  }

  /** A rewind to a line that a hook kept leaves the context as the hook gave it, up to that line. */
  private rewoundTo(place: Place, link: Link): Place {
    const { step, rowsKept = Infinity } = place;
    if (step?.kind !== 'compaction' || !step.rows || rowsKept >= step.rows.length) return place;
    if (rowsKept === 0 && !step.summary) return { step: undefined };
    const left = step.rows.slice(rowsKept).find((row) => row.step?.parent)?.step ?? step;
    const start = this.begin({ ...link, uuid: `${link.uuid}/kept` }, left.parent);
    return this.addStep({ ...step, ...start, rows: step.rows.slice(0, rowsKept), announced: undefined });
  }

  private begin(
    link: Link,
    parent: ThreadStep | undefined,
  ): Pick<ThreadStep, 'id' | 'at' | 'parent' | 'depth' | 'parentUuid'> {
    this.records.takeEvent();
    this.calls.close(link.at);
    this.moveTo(parent, link);
    return { id: link.uuid, at: link.at, parent, depth: (parent?.depth ?? 0) + 1, parentUuid: link.parentUuid };
  }

  private addStep(step: ThreadStep): Place {
    if (step.kind !== 'compaction' || !step.parent) step.turn = ++this.turnCount;
    if (step.kind === 'prompt') this.lastPrompt = this.turnCount;
    if (step.kind !== 'compaction') this.boundary = this.compaction = undefined;
    this.facts.push(step);
    this.openStep = undefined;
    this.tip = step;
    return { step };
  }

  private moveTo(step: ThreadStep | undefined, { uuid, at }: Link): void {
    if (step !== this.tip) this.facts.push({ kind: 'move', id: `${uuid}/move`, at, to: step });
    this.tip = step;
  }

  private addTitle(id: string): void {
    this.facts.push({ kind: 'title', id, at: this.lastAt, title: this.title.text! });
  }

  private learn<Key extends keyof Origin>(key: Key, value: Origin[Key]): void {
    if (value === undefined || this.origin[key] !== undefined) return;
    this.origin[key] = value;
    this.revise(-1);
  }

  private revise(index: number): void {
    this.revisedFrom = Math.min(this.revisedFrom, index);
  }
}

/** Nothing but a few other replies lies between the two. A message id that comes back further on is a copy. */
function isInFlight(reply: ReplyStep, above: ThreadStep | undefined): boolean {
  let step = above;
  while (step?.kind === 'reply' && step !== reply && above!.depth - step.depth < MOST_IN_FLIGHT) step = step.parent;
  return step === reply;
}
