// Follows the newest episode until later turns show that another one has begun.

import { wordsOf } from '../../compaction/text/passages';
import { isAnswer, type PromptTurn, type ReplyTurn, type Turn } from '../../conversation/turn';
import { type Failure, failuresAfter } from '../work/checks';
import { type Effects, effectsOf } from '../work/effects';
import { reportsFault } from '../work/prompt-cues';
import { isBare, isCommand, isPasted, stemsOf } from './requests';
import { RunSteps } from './run-steps';
import { likeliest, type Seam, sizeOf, type WorkState } from './seams';

/** A commit with no edit in sight stands for work of its own, such as a subagent's, only after this much. */
const UNSEEN_WORK_TOKENS = 8_000;
/** An investigation of this size is a piece of work apart from the change that it leads to. */
const INVESTIGATION_TOKENS = 50_000;
/** A failing check that is not run again for this many requests has been set aside. */
const FAILURE_LIFE = 3;
/** These two bound the work on each turn. */
const MOST_SEAMS = 6;
const ANSWER_LENGTH = 6_000;

export class OpenEpisode {
  private tokens = 0;
  private state: WorkState = 'discussed';
  private lastReply: ReplyTurn | undefined;
  /** The prompts that no reply has followed yet. */
  private waiting: PromptTurn[] = [];
  /** The requests since the last change, at each of which the next episode may have begun. */
  private seams: Seam[] = [];
  /** The latest prompt, if it follows such an investigation. */
  private goAhead: number | undefined;
  private failures: readonly Failure[] = [];
  private requestsSinceFailure = 0;
  private isBugHunt = false;
  private readonly steps = new RunSteps();
  private readonly stems = new Set<string>();
  private readonly edited = new Set<string>();
  /** The turn at which each file was first touched. */
  private readonly touched = new Map<string, number>();
  private touchedForRequest: string[] = [];

  /** The first turn of the next episode, once that is known. It is this turn or an earlier one. */
  follow(turn: Turn): number | undefined {
    if (turn.abandoned) return undefined;
    if (turn.kind === 'prompt') return void this.waiting.push(turn);
    if (this.waiting.length > 0) this.takePrompt();
    const effects = effectsOf(turn);
    const seam = this.judge(turn, effects);
    this.record(turn, effects);
    const goAhead = effects.edits ? this.goAhead : undefined;
    return seam?.turn ?? goAhead ?? this.steps.follow(turn, effects, this.isBroken);
  }

  /** Agents go on to the next step past what a linter says. */
  private get isBroken(): boolean {
    return this.failures.some(({ kind }) => kind !== 'lint');
  }

  /** A command that the client dealt with, such as `/login`, stays with the work before it. */
  private takePrompt(): void {
    const { waiting, lastReply, state, tokens } = this;
    const { n, event } = waiting.find((prompt) => !isCommand(prompt.event.title)) ?? waiting.at(-1)!;
    this.waiting = [];
    const isInvestigated = state === 'discussed' && tokens >= INVESTIGATION_TOKENS && !this.isBugHunt;
    this.goAhead = isInvestigated && isAnswer(lastReply) ? n : undefined;
    if (isBare(event.title)) return this.steps.nod(n, isAnswer(lastReply) && !this.isBroken);

    this.steps.request();
    if (++this.requestsSinceFailure > FAILURE_LIFE) this.failures = [];
    const stems = stemsOf(event.title);
    const complains = reportsFault(event.title) || isPasted(event.title);
    if (lastReply && this.failures.length === 0) {
      const seam: Seam = {
        turn: n,
        tokens,
        // Once the talk has gone on from a change, it is the talk that would be cut.
        state: state === 'edited' && this.seams.length > 0 ? 'discussed' : state,
        pauseMs: event.at - lastReply.event.at,
        newWords: this.areNew(stems, lastReply),
        objects: !isAnswer(lastReply) || (complains && (state !== 'discussed' || this.isBugHunt)),
      };
      this.seams = [...this.seams, seam].slice(-MOST_SEAMS);
    }
    this.isBugHunt ||= complains;
    this.touchedForRequest = [];
    this.learn(stems);
  }

  /** A follow-up takes its words from the answer, so that body is read if the heads do not have them. */
  private areNew(stems: string[], reply: ReplyTurn): boolean {
    const areUnknown = (): boolean => stems.filter((stem) => this.stems.has(stem)).length <= stems.length / 3;
    if (stems.length < 3 || !areUnknown()) return false;
    this.learn(stemsOf(wordsOf(reply).slice(0, ANSWER_LENGTH)));
    return areUnknown();
  }

  private judge(turn: ReplyTurn, { edits, commits }: Effects): Seam | undefined {
    const { seams, tokens, edited, touchedForRequest: files } = this;
    if (edits) {
      const written = turn.event.calls.flatMap(({ writes = [] }) => writes);
      const isElsewhere = edited.size > 0 && written.length > 0 && !written.some((path) => edited.has(path));
      return likeliest(seams, () => isElsewhere);
    }
    // Committing, or opening a pull request, wraps up the work before it.
    if (commits) {
      const worked = seams.filter((seam) => seam.state === 'committed' && tokens - seam.tokens >= UNSEEN_WORK_TOKENS);
      return likeliest(worked, () => false);
    }
    if (!isAnswer(turn)) return undefined;
    return likeliest(seams, (seam) => files.length > 0 && files.every((path) => this.touched.get(path)! >= seam.turn));
  }

  private record(turn: ReplyTurn, { edits, commits, checks }: Effects): void {
    this.lastReply = turn;
    this.tokens += sizeOf(turn);
    this.learn(stemsOf(turn.event.title));
    for (const { reads = [], writes = [] } of turn.event.calls) {
      for (const path of writes) this.edited.add(path);
      for (const path of [...reads, ...writes]) this.touch(path, turn.n);
    }
    if (edits || commits) {
      this.state = commits ? 'committed' : 'edited';
      this.seams = [];
    }
    // A check that fails before any edit was not broken by this work.
    this.failures = this.state === 'edited' ? failuresAfter(this.failures, edits, checks) : [];
    if (checks.some(({ passed }) => !passed)) this.requestsSinceFailure = 0;
  }

  private touch(path: string, turn: number): void {
    this.touchedForRequest.push(path);
    if (this.touched.has(path)) return;
    this.touched.set(path, turn);
    this.learn(stemsOf(path));
  }

  private learn(stems: string[]): void {
    for (const stem of stems) this.stems.add(stem);
  }
}
