// The course of a conversation's work, followed turn by turn. Squashes do not change it.

import type { Conversation } from '../../conversation/conversation';
import { type Cursor, ignoring } from '../../conversation/cursor';
import type { Range } from '../../conversation/parts';
import type { Turn } from '../../conversation/turn';
import { advance, blockerOf, type Progress, type Result, START } from './progress';
import type { Blocker, Phase, PhaseGroup } from '../advice';

interface TurnProgress {
  progress: Progress;
  /** Tool calls up to the end of this turn. */
  calls: number;
}

export class Work {
  private steps: TurnProgress[] = [];
  private allGroups: PhaseGroup[] = [];
  private groupFiles = new Set<string>();
  private clearedThrough = 0;
  private readonly cursor: Cursor;
  /** What has to be followed again: nothing, the turns that are not settled, or all. */
  private stale: 'none' | 'latest' | 'all' = 'none';
  /** Turns up to here have all their results, and are part of `groupFiles`. */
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

  phaseOf(turn: number): Phase | undefined {
    return this.conversation.turn(turn)?.abandoned ? undefined : this.step(turn)?.progress.phase;
  }

  blockerAt(turn: number): Blocker | undefined {
    return blockerOf(this.step(turn)?.progress ?? START);
  }

  resultAt(turn: number): Result | undefined {
    return this.step(turn)?.progress.result;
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
    if (settled === 0) this.allGroups = [];
    this.steps.length = settled;
    const group = this.allGroups.at(-1);
    if (!group || group.to <= settled) return;
    this.allGroups.pop();
    if (group.from <= settled) this.allGroups.push({ ...group, to: settled, files: this.groupFiles.size });
  }

  private follow(turn: Turn, isSettled: boolean): void {
    const previous = this.steps.at(-1) ?? { progress: START, calls: 0 };
    if (turn.abandoned) return void this.steps.push(previous);
    const progress = advance(turn.n === this.clearedThrough + 1 ? START : previous.progress, turn);
    const calls = turn.kind === 'reply' ? turn.event.calls : [];
    const files = calls.flatMap(({ reads = [], writes = [] }) => [...reads, ...writes]);
    this.steps.push({ progress, calls: previous.calls + calls.length });
    if (progress.phase) this.group(turn.n, progress.phase, files, isSettled);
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
