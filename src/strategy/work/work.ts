// The course of a conversation's work, followed turn by turn from heads alone. Squashes do not change it.

import type { Conversation } from '../../conversation/conversation';
import { type Cursor, ignoring } from '../../conversation/cursor';
import type { Range } from '../../conversation/parts';
import { isAnswer, type Turn } from '../../conversation/turn';
import { advance, blockerOf, type Ending, type Progress, START } from './progress';
import { Topic } from './prompt-cues';
import type { Blocker, Phase, PhaseGroup } from '../advice';

export interface Boundary extends Ending {
  /** The turn at which it was seen. */
  turn: number;
}

interface TurnProgress {
  progress: Progress;
  /** Tool calls up to the end of this turn. */
  calls: number;
  /** The latest prompt's turn. */
  prompt: number;
}

export class Work {
  private steps: TurnProgress[] = [];
  private allGroups: PhaseGroup[] = [];
  private allBoundaries: Boundary[] = [];
  private groupFiles = new Set<string>();
  private topic = new Topic();
  private clearedThrough = 0;
  private readonly cursor: Cursor;
  /** What has to be followed again: nothing, the turns that are not settled, or all. */
  private stale: 'none' | 'latest' | 'all' = 'none';
  /** Turns up to here have all their results, and are part of `groupFiles` and `topic`. */
  private settled = 0;

  constructor(private readonly conversation: Conversation) {
    const grew = (): void => void (this.stale = this.stale === 'all' ? 'all' : 'latest');
    const changed = (): void => void (this.stale = 'all');
    const rewritten = (): void => (conversation.clearedThrough === this.clearedThrough ? undefined : changed());
    this.cursor = conversation.cursor({
      prompt: grew,
      reply: grew,
      toolResult: ({ turn }) => (turn <= this.settled ? changed() : grew()),
      rewind: changed,
      rewrite: rewritten,
      undo: rewritten,
      redo: rewritten,
      ...ignoring('start', 'toolStarted', 'note', 'stop', 'request', 'settings', 'dropThinking'),
      ...ignoring('pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
    });
  }

  get groups(): readonly PhaseGroup[] {
    this.catchUp();
    return this.allGroups;
  }

  get boundaries(): readonly Boundary[] {
    this.catchUp();
    return this.allBoundaries;
  }

  /** The latest boundary until work on a later prompt begins, after a switch of task if the latest prompt made one. */
  get openBoundaries(): Boundary[] {
    const { prompt = 0, progress = START } = this.step(this.conversation.turns.length) ?? {};
    const latest = this.boundaries.slice(-1).filter(({ turn }) => turn > prompt || progress.last === 'prompt');
    const { ending } = this.progressAt(prompt);
    return ending?.trigger === 'switched' && latest[0]?.turn !== prompt
      ? [{ ...ending, turn: prompt }, ...latest]
      : latest;
  }

  phaseOf(turn: number): Phase | undefined {
    return this.conversation.turn(turn)?.abandoned ? undefined : this.step(turn)?.progress.phase;
  }

  progressAt(turn: number): Progress {
    return this.step(turn)?.progress ?? START;
  }

  blockerAt(turn: number): Blocker | undefined {
    return blockerOf(this.progressAt(turn));
  }

  callsIn({ from, to }: Range): number {
    return Math.max(0, (this.step(to)?.calls ?? 0) - (this.step(from - 1)?.calls ?? 0));
  }

  private step(turn: number): TurnProgress | undefined {
    this.catchUp();
    return this.steps[turn - 1];
  }

  /** True once it has followed every turn. */
  catchUp(shouldPause?: () => boolean): boolean {
    const { turns, clearedThrough } = this.conversation;
    this.cursor.catchUp();
    if (this.stale === 'none' && this.steps.length === turns.length) return true;
    if (this.stale === 'all') this.settled = 0;
    this.stale = 'none';
    this.clearedThrough = clearedThrough;
    this.forgetUnsettled();
    while (this.settled < turns.length - 1) {
      this.follow(turns[this.settled++]!, true);
      if (shouldPause?.()) return false;
    }
    if (turns.length > 0) this.follow(turns.at(-1)!, false);
    return true;
  }

  private forgetUnsettled(): void {
    const { settled } = this;
    if (settled === 0) {
      this.allGroups = [];
      this.allBoundaries = [];
      this.topic = new Topic();
    }
    this.steps.length = settled;
    if ((this.allBoundaries.at(-1)?.turn ?? 0) > settled) this.allBoundaries.pop();
    const group = this.allGroups.at(-1);
    if (!group || group.to <= settled) return;
    this.allGroups.pop();
    if (group.from <= settled) this.allGroups.push({ ...group, to: settled, files: this.groupFiles.size });
  }

  private follow(turn: Turn, isSettled: boolean): void {
    const previous = this.steps.at(-1) ?? { progress: START, calls: 0, prompt: 0 };
    if (turn.abandoned) return void this.steps.push(previous);
    const isFirst = turn.n === this.clearedThrough + 1;
    const before = isFirst ? START : previous.progress;
    const { title } = turn.event;
    const isFinished = before.ending?.trigger === 'milestone' || before.ending?.trigger === 'resolved';
    const switched =
      turn.kind === 'prompt' && !isFirst && before.last === 'answer' && this.topic.isLeftBy(title, isFinished);
    const progress = advance(before, turn, switched);
    const calls = turn.kind === 'reply' ? turn.event.calls : [];
    const files = calls.flatMap(({ reads = [], writes = [] }) => [...reads, ...writes]);

    this.steps.push({
      progress,
      calls: previous.calls + calls.length,
      prompt: turn.kind === 'prompt' ? turn.n : previous.prompt,
    });
    // A prompt carries on the ending of the answer before it.
    const isCarried = turn.kind === 'prompt' && progress.ending === before.ending;
    if (progress.ending && !isCarried) this.allBoundaries.push({ ...progress.ending, turn: turn.n });
    if (progress.phase) this.group(turn.n, progress.phase, files, isSettled);
    if (!isSettled) return;
    if (switched || isFirst) this.topic = new Topic();
    if (turn.kind === 'prompt' || isAnswer(turn)) this.topic.add(title);
    for (const file of files) this.topic.add(file);
  }

  /** A group that changes is replaced, so that a view can tell by identity. */
  private group(n: number, phase: Phase, files: string[], isSettled: boolean): void {
    const last = this.allGroups.at(-1);
    const continues = last?.phase === phase && last.to === n - 1 && last.to !== this.clearedThrough;
    const known = continues ? this.groupFiles : new Set<string>();
    const fresh = new Set(files.filter((file) => !known.has(file)));
    if (continues) this.allGroups.pop();
    this.allGroups.push({ phase, from: continues ? last.from : n, to: n, files: known.size + fresh.size });
    if (!isSettled) return;
    for (const file of fresh) known.add(file);
    this.groupFiles = known;
  }
}
