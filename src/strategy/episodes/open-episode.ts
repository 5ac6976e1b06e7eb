// Follows the newest episode until later turns show that another one has begun.

import { wordsOf } from '../../compaction/text/passages';
import { isAnswer, type PromptTurn, type ReplyTurn, type Turn } from '../../conversation/turn';
import { isBroken } from '../work/checks';
import { type Effects, effectsOf } from '../work/effects';
import { advance, hasLooseEnds, isWaiting, type Progress, type Result, START } from '../work/progress';
import { announcesTask, promptText, reportsFault } from '../work/prompt-cues';
import { asks, isBare, isCommand, isPasted, stemsOf } from './requests';
import { RunSteps } from './run-steps';
import { likeliest, LONG_LOOK_TOKENS, type Seam, sizeOf, type WorkState } from './seams';

/** A commit with no edit in sight stands for work of its own, such as a subagent's, only after this much. */
const UNSEEN_WORK_TOKENS = 8_000;
/** An investigation of this size is a piece of work apart from the change that it leads to. */
const INVESTIGATION_TOKENS = 50_000;
/** Fewer long words say too little to call a task unrelated. */
const LEAST_UNRELATED_WORDS = 4;
/** Less reading is a look at the place to edit, and belongs to the change. */
const GLANCE_TOKENS = 8_000;
const ESTABLISHED_TOKENS = 20_000;
/** These two bound the work on each turn. */
const MOST_SEAMS = 6;
const ANSWER_LENGTH = 6_000;

/** The first turn of an episode. */
export interface Start {
  turn: number;
  /** Nothing of the work before it bears on it. */
  isUnrelated?: boolean;
  /** The signs leave no room for its being a follow-up. */
  isSure?: boolean;
  /** What that work had to show. */
  after?: Result;
}

export class OpenEpisode {
  /** Of this episode alone: what an earlier one left open does not count. */
  progress: Progress = START;
  /** As it stood at the last reply, if that was an answer. */
  answered: Progress | undefined;
  /** The last turn of what led to the first edit, unless that was a review or a hunt for a fault. */
  explored: number | undefined;
  /** It has come far enough to stand without the episode before it, even if it is a follow-up after all. */
  isEstablished = false;
  private lastPrompt = 0;
  private isReview = false;
  private tokens = 0;
  private state: WorkState = 'discussed';
  private lastReply: ReplyTurn | undefined;
  /** The prompts that no reply has followed yet. */
  private waiting: PromptTurn[] = [];
  /** The requests since the last change, at each of which the next episode may have begun. */
  private seams: Seam[] = [];
  /** The latest prompt, if it follows such an investigation. */
  private goAhead: number | undefined;
  /** Each turn at which what the work has to show changed. */
  private readonly results: [turn: number, result: Result | undefined][] = [];
  private beforePrompt: Progress = START;
  private isBugHunt = false;
  private readonly steps = new RunSteps();
  private readonly stems = new Set<string>();
  private readonly edited = new Set<string>();
  /** The turn at which each file was first touched. */
  private readonly touched = new Map<string, number>();
  private touchedForRequest: string[] = [];

  /** The start of the next episode, once that is known. It is this turn or an earlier one. */
  follow(turn: Turn): Start | undefined {
    if (turn.abandoned) return undefined;
    if (turn.kind === 'prompt') {
      if (this.waiting.length === 0) this.beforePrompt = this.progress;
      this.progress = advance(this.progress, turn);
      return void this.waiting.push(turn);
    }
    if (this.waiting.length > 0) this.takePrompt();
    const effects = effectsOf(turn);
    const seam = this.judge(turn, effects);
    this.record(turn, effects);
    if (seam) return { ...this.startAt(seam.turn), isUnrelated: seam.isUnrelated, isSure: seam.isSure };
    const goAhead = effects.edits ? this.goAhead : undefined;
    const next = goAhead ?? this.steps.follow(turn, effects, this.isBroken || isWaiting(this.progress));
    return next === undefined ? undefined : this.startAt(next);
  }

  private startAt(turn: number): Start {
    return { turn, isSure: !this.isBugHunt && !this.isReview, after: this.results.findLast(([at]) => at < turn)?.[1] };
  }

  /** A check that the work broke still fails. */
  get isBroken(): boolean {
    return this.progress.failures.some(isBroken);
  }

  /** A command that the client dealt with, such as `/login`, stays with the work before it. */
  private takePrompt(): void {
    const { waiting, lastReply, state, tokens } = this;
    const prompt = waiting.find(({ event }) => !isCommand(event.title)) ?? waiting.at(-1)!;
    const { n, event } = prompt;
    const text = promptText(prompt);
    this.waiting = [];
    this.lastPrompt = n;
    const isInvestigated = state === 'discussed' && tokens >= INVESTIGATION_TOKENS && !this.isBugHunt;
    this.goAhead = isInvestigated && isAnswer(lastReply) ? n : undefined;
    const hadLooseEnds = hasLooseEnds(this.beforePrompt);
    // The request that set loose ends aside has changed nothing, so it was only an aside.
    if (hadLooseEnds) this.seams = this.seams.filter(({ isOverLooseEnds }) => !isOverLooseEnds);
    if (isBare(text)) return this.steps.nod(n, isAnswer(lastReply) && !this.isBroken);

    this.steps.request();
    const stems = stemsOf(text);
    const complains = reportsFault(text) || isPasted(text);
    const isAnnounced = announcesTask(text);
    if (lastReply && (isAnnounced || !hadLooseEnds)) {
      const shared = this.sharedPart(stems, lastReply);
      const seam: Seam = {
        turn: n,
        tokens,
        // Once the talk has gone on from a change, it is the talk that would be cut.
        state: state === 'edited' && this.seams.length > 0 ? 'discussed' : state,
        pauseMs: event.at - lastReply.event.at,
        wasAsked: isAnswer(lastReply) && asks(wordsOf(lastReply)),
        isBugHunt: this.isBugHunt,
        newWords: shared <= 1 / 3,
        isAnnounced,
        // A list that no edit has followed is only a plan, which a conclusion keeps.
        isOverLooseEnds: state === 'discussed' ? isWaiting(this.beforePrompt) : hadLooseEnds,
        isUnrelated: isAnnounced || (shared === 0 && stems.length >= LEAST_UNRELATED_WORDS),
        objects: !isAnswer(lastReply) || (complains && (state !== 'discussed' || this.isBugHunt)),
      };
      this.seams = [...this.seams, seam].slice(-MOST_SEAMS);
    }
    this.isBugHunt ||= complains;
    this.touchedForRequest = [];
    this.learn(stems);
  }

  /** How many of a prompt's words the episode has used. A follow-up takes its words from the answer, so that is read too. */
  private sharedPart(stems: string[], reply: ReplyTurn): number {
    if (stems.length < 3) return 1;
    this.learn(stemsOf(wordsOf(reply).slice(0, ANSWER_LENGTH)));
    return stems.filter((stem) => this.stems.has(stem)).length / stems.length;
  }

  private judge(turn: ReplyTurn, { edits, commits }: Effects): ReturnType<typeof likeliest> {
    const { tokens, edited, touchedForRequest: files } = this;
    const written = turn.event.calls.flatMap(({ writes = [] }) => writes);
    const isElsewhere = edits && edited.size > 0 && written.length > 0 && !written.some((path) => edited.has(path));
    const seams = this.seams.filter(({ isOverLooseEnds }) => !isOverLooseEnds || isElsewhere);
    if (edits) return likeliest(seams, tokens, () => isElsewhere);
    // Committing, or opening a pull request, wraps up the work before it.
    if (commits) {
      const worked = seams.filter((seam) => seam.state === 'committed' && tokens - seam.tokens >= UNSEEN_WORK_TOKENS);
      return likeliest(worked, tokens, () => false);
    }
    const hasLookedLong = tokens - (seams.at(-1)?.tokens ?? tokens) >= LONG_LOOK_TOKENS;
    if (!isAnswer(turn) && !hasLookedLong) return undefined;
    return likeliest(
      seams,
      tokens,
      (seam) => files.length > 0 && files.every((path) => this.touched.get(path)! >= seam.turn),
    );
  }

  private record(turn: ReplyTurn, effects: Effects): void {
    const { edits, commits } = effects;
    const { reviewing, run } = this.progress;
    this.isReview ||= reviewing;
    if (edits && this.state === 'discussed' && !this.isBugHunt && !this.isReview)
      this.explored = ((run.readTokens ?? 0) >= GLANCE_TOKENS ? turn.n : this.lastPrompt) - 1;
    this.progress = advance(this.progress, turn, effects);
    this.isBugHunt ||= this.state === 'discussed' && !edits && this.progress.failures.length > 0;
    // A check that fails before anything else is edited speaks of the work before the request.
    if (this.isBroken && effects.checks.length > 0) {
      this.seams = this.seams.filter(({ isAnnounced }) => isAnnounced);
      this.steps.reopen();
    }
    this.answered = isAnswer(turn) ? this.progress : undefined;
    if (this.progress.result !== this.results.at(-1)?.[1]) this.results.push([turn.n, this.progress.result]);
    this.lastReply = turn;
    this.tokens += sizeOf(turn);
    this.isEstablished ||=
      (isAnswer(turn) && !hasLooseEnds(this.progress) && this.state === 'committed') ||
      this.tokens >= ESTABLISHED_TOKENS;
    this.learn(stemsOf(turn.event.title));
    for (const { reads = [], writes = [] } of turn.event.calls) {
      for (const path of writes) this.edited.add(path);
      for (const path of [...reads, ...writes]) this.touch(path, turn.n);
    }
    if (edits || commits) {
      this.state = commits ? 'committed' : 'edited';
      this.seams = [];
    }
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
