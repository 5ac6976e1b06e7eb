// Turns a thread's facts into the events of a conversation.

import { DEFAULT_MODEL } from '../../models/catalog';
import { estimatorFor } from '../../models/estimate';
import { isThinking, type ReplyBlock, textBlock } from '../../conversation/blocks';
import { totalsOf, withoutKeptPrompts } from '../../conversation/context';
import { Conversation } from '../../conversation/conversation';
import { FORMAT_VERSION, type LogEvent } from '../../conversation/events';
import type { Lifetime, Usage } from '../../conversation/parts';
import { Recorder, type ToolOutput } from '../../recording';
import type { Fact, NoteFact, RecordedRequest, ReplyStep, ResultFact, ThreadStep } from '../threads/facts';
import { RecordedLayout } from './recorded-layout';
import { writtenSquash } from './recorded-squash';
import { ShellFolder } from './shell-folder';
import { changesOf } from '../threads/edit-size';
import type { Thread } from '../threads/thread';

export const NO_RESULT: ToolOutput = {
  content: [textBlock('The transcript holds no result for this call, so its outcome is unknown.')],
  isError: true,
  outcome: 'unknown',
};

/** Where the next request's usage will replace an estimate, a sample of the text is enough. */
const STRIDE = 8;

interface NotePlace {
  turnsBefore: number;
  text: string;
}

export class Fold {
  readonly conversation: Conversation;
  /** The step of turn n is at index n - 1. */
  readonly steps: ThreadStep[] = [];
  readonly recorded: RecordedLayout;
  /** Lines that follow a compaction or a squashed turn, each with the next turn, which takes its note. */
  readonly lateLines = new Map<string, number>();
  /** How many facts have been folded. */
  count = 0;
  private readonly recorder: Recorder;
  private readonly shell: ShellFolder;
  private readonly turnsById = new Map<string, number>();
  private readonly notePlaces = new Map<string, NotePlace>();
  private tip: ThreadStep | undefined;
  private waitingNotes: NoteFact[] = [];
  private lifetime: Lifetime = '5m';
  private hasUsage = false;

  constructor(readonly thread: Thread) {
    const { at = 0, cwd = '', model = DEFAULT_MODEL, baseTokens = 0 } = thread.origin;
    this.conversation = new Conversation({
      type: 'start',
      at,
      version: FORMAT_VERSION,
      source: 'transcript',
      cwd,
      model,
      tokens: baseTokens,
      body: { system: '', tools: [] },
    });
    this.recorded = new RecordedLayout(this.conversation);
    this.shell = new ShellFolder(cwd);
    this.recorder = new Recorder(this.conversation, (name, calibration) =>
      estimatorFor(name, calibration, this.hasUsage ? STRIDE : 1),
    );
  }

  turnOf(stepId: string): number | undefined {
    return this.turnsById.get(stepId);
  }

  /** Where a line lies that made a note. */
  noteOf(uuid: string): NotePlace | undefined {
    return this.notePlaces.get(uuid);
  }

  /** Folds the next fact and returns it. A last reply that is plainly unfinished waits for its other lines. */
  advance(waitForReply: boolean): Fact | undefined {
    const { facts, openStep } = this.thread;
    const fact = facts[this.count];
    if (!fact || (this.count === facts.length - 1 && fact.kind === 'reply' && isUnfinished(fact))) return undefined;
    if (waitForReply && fact === openStep) return undefined;
    this.count++;
    this.take(fact);
    return fact;
  }

  private take(fact: Fact): void {
    switch (fact.kind) {
      case 'prompt':
        return this.addPrompt(fact, this.recorder.prompt(fact.content, fact.at));
      case 'reply':
        return this.addReply(fact);
      case 'result':
        return this.addResult(fact);
      case 'note':
        this.notePlaces.set(fact.uuid, { turnsBefore: this.steps.length, text: fact.text });
        return this.addNote(fact);
      case 'compaction':
        // A file can begin with a summary. It is then the only trace of what it replaced, and stands in for it.
        if (fact.turn) this.addTurn(fact, this.recorder.reply([textBlock(fact.summary || '…')], fact.at));
        this.tip = fact;
        return this.recorded.compact(fact, this.recorder.estimator);
      case 'move':
        return this.move(fact.to, fact.at);
      case 'title':
        return this.conversation.apply({ type: 'settings', at: fact.at, title: fact.title });
    }
  }

  private addTurn(step: ThreadStep, event: LogEvent): void {
    this.conversation.apply(event);
    this.turnsById.set(step.id, this.steps.push(step));
    this.tip = step;
    for (const note of this.waitingNotes.splice(0)) this.addNote(note);
  }

  /** The conclusions that open a copy have lost the turns which told their episodes apart, so each is one. */
  private addPrompt(step: ThreadStep, event: LogEvent): void {
    const { conversation, tip } = this;
    const followsWritten = tip?.kind === 'reply' && tip.written;
    const starts =
      followsWritten && withoutKeptPrompts(conversation.sentContext).every(({ kind }) => kind === 'conclusion');
    this.addTurn(step, event);
    if (starts) conversation.apply({ type: 'episode', at: step.at, turn: this.steps.length, starts: true });
  }

  private addReply(reply: ReplyStep): void {
    this.hasUsage = reply.request !== undefined;
    if (reply.request) this.addRequest(reply.request);
    const thinking = reply.request && this.thinkingTokens(reply.content, reply.request.usage);
    const event = this.recorder.reply([...reply.content], reply.at, thinking, (block) =>
      this.shell.describe(block, reply.cwd),
    );
    event.tokens = reply.sizes[0] ?? event.tokens;
    event.branch = reply.branch;
    this.addTurn(reply, event);
  }

  private addRequest({ startedAt: at, model, effort, usage, missReason }: RecordedRequest): void {
    const { conversation } = this;
    if (model !== conversation.model || (effort && effort !== conversation.effort)) {
      conversation.apply({ type: 'settings', at, model, effort });
    }
    // A request that wrote nothing renews what an earlier one wrote.
    if (usage.cacheWrite5m > 0) this.lifetime = '5m';
    else if (usage.cacheWrite1h > 0) this.lifetime = '1h';
    const { key } = totalsOf(conversation.sentContext);
    const tokens = usage.cacheRead + usage.cacheWrite5m + usage.cacheWrite1h;
    const turn = conversation.sentContext.at(-1)?.first ?? 0;
    const markers = tokens > 0 ? [{ key, turn, tokens, lifetime: this.lifetime }] : [];
    conversation.apply({ type: 'request', at, purpose: 'agent', model, effort, key, markers, usage, missReason });
  }

  /** Newer clients record no thinking text, but then the output that is not visible is the thinking. */
  private thinkingTokens(content: ReplyBlock[], usage: Usage): number | undefined {
    if (usage.thinking) return usage.thinking;
    if (!content.some((block) => block.type === 'thinking' && block.thinking === '')) return undefined;
    const hidden = usage.output - this.recorder.estimator.blocks(content.filter((block) => !isThinking(block)));
    return hidden > 0 ? hidden : undefined;
  }

  private addResult({ reply, callId, output, at }: ResultFact): void {
    const turn = this.conversation.turn(this.turnOf(reply.id)!);
    const call = turn?.kind === 'reply' ? turn.event.calls.find(({ id }) => id === callId) : undefined;
    if (turn?.kind !== 'reply' || !call) return;
    const event = this.recorder.result(turn, call, output ?? NO_RESULT, at);
    event.tokens = reply.sizes[turn.event.calls.indexOf(call) + 1] ?? event.tokens;
    const hasEdited = call.kind === 'edit' && event.outcome === 'ok' && call.writes;
    event.changes = hasEdited ? changesOf(call, output?.lines) : this.thread.calls.delegatedChanges.get(callId);
    this.conversation.apply(event);
    if (reply.written && reply === this.tip)
      this.recorded.addWritten(reply, writtenSquash(this.conversation, turn, reply.written));
  }

  /** A note that has no turn to follow in the context goes with the next one. */
  private addNote(note: NoteFact): void {
    const turn = this.tip && this.turnOf(this.tip.id);
    if (turn && !this.conversation.conclusionAt(turn)) {
      this.conversation.apply({ ...this.recorder.note(note.text, note.at), turn });
    } else {
      this.waitingNotes.push(note);
      if (turn || this.tip?.kind === 'compaction') this.lateLines.set(note.uuid, this.conversation.turns.length + 1);
    }
  }

  private move(to: ThreadStep | undefined, at: number): void {
    const left: ThreadStep[] = [];
    const entered: ThreadStep[] = [];
    for (let from = this.tip, onto = to; from !== onto;) {
      if ((from?.depth ?? 0) >= (onto?.depth ?? 0)) {
        left.push(from!);
        from = from!.parent;
      } else {
        entered.push(onto!);
        onto = onto!.parent;
      }
    }
    const { conversation } = this;
    const turnsOf = (steps: ThreadStep[]): number[] => steps.flatMap(({ id }) => this.turnOf(id) ?? []).toReversed();
    const conclusions = conversation.conclusions.length;
    conversation.apply({ type: 'rewind', at, abandoned: turnsOf(left), revived: turnsOf(entered) });
    this.tip = to;
    this.waitingNotes = [];
    const crossesCompaction = [...left, ...entered].some(({ kind }) => kind === 'compaction');
    // A conclusion of ours that the rewind undid may have covered the compaction.
    const uncovers = conclusions > 0 && conversation.conclusions.length === 0;
    if (!crossesCompaction && !uncovers) return;

    this.recorded.restoreCompacted(at);
    let last = to;
    while (last && last.kind !== 'compaction') last = last.parent;
    if (last) this.recorded.compact(last, this.recorder.estimator);
  }
}

function isUnfinished({ content, callsTools }: ReplyStep): boolean {
  return callsTools ? !content.some(({ type }) => type === 'tool_use') : content.every(isThinking);
}
