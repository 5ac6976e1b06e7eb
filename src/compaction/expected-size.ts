// How large a conclusion may be, worked out from heads, so that the advisor can ask before every request.

import { PLAN_PROMPT } from '../activity/claude-code/phrases';
import { roleOf } from '../activity/roles';
import type { Conversation } from '../conversation/conversation';
import { type Cursor, ignoring } from '../conversation/cursor';
import type { Squash } from '../conversation/cuts';
import { covers } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { rangeTokens } from '../conversation/range';
import { resultOf, type Turn } from '../conversation/turn';
import { estimatorFor } from '../models/estimate';
import { expectCarried } from './carried/carrying';
import { EXCERPT_LENGTH, keepsPrompt, WHOLE_PROMPT_LENGTH } from './ledger/copied-prompts';
import { InheritedSize } from './thinning/inherited-size';
import { oldConclusions, stretchesAround } from './thinning/old-conclusions';

/** A conclusion aims at this share of its original turns, and past the knee at a smaller share of the rest. */
const SHARE = 0.05;
/** What a reader needs does not depend on how the model counts it, so the knee is in characters. */
const KNEE_LENGTH = 10_800;
const TYPICAL_LINE =
  '- Turn 42: `refreshToken` in src/auth/refresh.ts races with itself, so the second request fails with 401.\n';
const LATER_SHARE = 0.011;
/** The digest gets this much of the aim even when what is never cut has used it up. */
const LEAST_SHARE = 0.38;
const LEAST_ROOM = 700;
const MOST_ROOM = 9_000;
/** What all the old conclusions of a merge are told in, and the share of its usual room that the rest then gets. */
const OLD_ROOM = 2_000;
const BESIDE_OLD_SHARE = 0.6;
const RESQUASHED_SHARE = 0.7;
/** The call, the headings and the sentence on recall. */
const FRAME_TOKENS = 190;
const COMMAND_TOKENS = 14;
const REMARK_TOKENS = 25;
const EDIT_TOKENS = 45;
const FILE_TOKENS = 16;
export const CHARACTERS_PER_TOKEN = 3;

interface Sums {
  /** As the turns were first estimated. */
  all: number;
  /** What a conclusion must copy: prompts, plans, file names and commands. */
  copied: number;
  /** What a digest can quote. */
  said: number;
}

/** A file that was named this few turns ago is most likely in the same range, and so listed already. */
const SAME_RANGE_TURNS = 40;

/** What a squash with the digest is expected to leave, without a kept prompt. */
export function expectConclusion(
  conversation: Conversation,
  range: Range,
  carriesFiles = false,
): { tokens: number; keepsPrompt: boolean } {
  const first = conversation.turn(range.from);
  const keeps = keepsPrompt(first);
  const old = oldIn(conversation, range);
  const stretches = stretchesAround(range, old).map((stretch) => conversation.reader(RunningSums).of(stretch));
  const sum = (part: keyof Sums): number => stretches.reduce((total, sums) => total + sums[part], 0);
  const inherited = conversation.reader(InheritedSize).of(old);
  const copied = FRAME_TOKENS + sum('copied') + inherited.copied;
  const room = roomFor(conversation, range, copied, sum('all'), old);
  let tokens = copied + Math.min(sum('said') + inherited.said, room);
  if (carriesFiles) tokens += expectCarried(conversation, range);
  if (first && keeps && old[0]?.from !== range.from) tokens -= promptTokens(first);
  for (const { turn, text } of conversation.pins.values()) {
    if (turn < range.from || turn > range.to) continue;
    tokens += text === undefined ? (conversation.turn(turn)?.tokens ?? 0) : text.length / CHARACTERS_PER_TOKEN;
  }
  return { tokens: Math.round(Math.min(tokens, rangeTokens(conversation, range))), keepsPrompt: keeps };
}

/** The conclusions that a squash of this range thins out. */
export function oldIn(conversation: Conversation, range: Range): Squash[] {
  return oldConclusions(conversation, range, (part) => conversation.reader(RunningSums).of(part).all);
}

/** The tokens left for the digest and the names, beside what must be copied. `originalTokens` leaves out the `old`. */
export function roomFor(
  conversation: Conversation,
  range: Range,
  copiedTokens: number,
  originalTokens: number,
  old: readonly Squash[],
): number {
  const knee =
    (KNEE_LENGTH * estimatorFor(conversation.model, conversation.calibration).text(TYPICAL_LINE)) / TYPICAL_LINE.length;
  if (old.length > 0) return OLD_ROOM + Math.min(roomBeside(0, originalTokens, knee), knee) * BESIDE_OLD_SHARE;
  const room = roomBeside(copiedTokens, originalTokens, knee);
  const covered = conversation.conclusions.filter((each) => covers(range, each) && !covers(each, range));
  if (covered.length === 0) return room;
  // Turns that were squashed to a line do not get their whole share back.
  const squashed = covered.reduce((sum, { tokens }) => sum + tokens, 0);
  return Math.min(room, squashed * RESQUASHED_SHARE + roomBeside(0, rangeTokens(conversation, range) - squashed, knee));
}

function roomBeside(copiedTokens: number, originalTokens: number, knee: number): number {
  const aim = Math.min(originalTokens * SHARE, knee + (originalTokens - knee / SHARE) * LATER_SHARE);
  const least = Math.max(aim * LEAST_SHARE, Math.min(LEAST_ROOM, originalTokens / 5));
  return Math.min(Math.max(aim - copiedTokens, least), MOST_ROOM);
}

class RunningSums {
  /** Index n holds turns 1 to n. The last turn is left out, since it can still grow. */
  private readonly through: Sums[] = [{ all: 0, copied: 0, said: 0 }];
  /** The last turn that named each file. */
  private readonly files = new Map<string, number>();
  private readonly cursor: Cursor;

  constructor(private readonly conversation: Conversation) {
    this.cursor = conversation.cursor({
      // It changes which turns count.
      rewind: () => {
        this.through.length = 1;
        this.files.clear();
      },
      ...ignoring('start', 'prompt', 'reply', 'toolStarted', 'toolResult', 'note', 'stop', 'request', 'settings'),
      ...ignoring(
        'rewrite',
        'undo',
        'redo',
        'dropThinking',
        'pin',
        'unpin',
        'proposal',
        'withdraw',
        'dismiss',
        'episode',
      ),
    });
  }

  of({ from, to }: Range): Sums {
    this.cursor.catchUp();
    const { through, files } = this;
    const { turns } = this.conversation;
    while (through.length < turns.length) {
      const turn = turns[through.length - 1]!;
      through.push(add(through.at(-1)!, turn, files));
      for (const file of filesOf(turn)) files.set(file, turn.n);
    }
    const last = turns.at(-1);
    const end = through[to] ?? (last ? add(through.at(-1)!, last, files) : through[0]!);
    const start = through[from - 1] ?? end;
    return { all: end.all - start.all, copied: end.copied - start.copied, said: end.said - start.said };
  }
}

function add(sums: Sums, turn: Turn, files: ReadonlyMap<string, number>): Sums {
  if (turn.abandoned) return sums;
  const fresh = filesOf(turn).filter((file) => turn.n - (files.get(file) ?? -Infinity) > SAME_RANGE_TURNS);
  let copied = sums.copied + promptTokens(turn) + fresh.length * FILE_TOKENS;
  let { said } = sums;
  if (turn.kind === 'reply') {
    const { calls, tokens, thinkingTokens, textBlocks } = turn.event;
    said += calls.length === 0 ? tokens - thinkingTokens : textBlocks * REMARK_TOKENS;
    for (const { id, tool, kind, check } of calls) {
      if (roleOf(tool) === 'proposePlan') copied += tokens - thinkingTokens;
      if (check || kind === 'commit') copied += COMMAND_TOKENS;
      if (kind === 'edit') said += EDIT_TOKENS;
      if (roleOf(tool) === 'subagent') said += resultOf(turn, id)?.tokens ?? 0;
    }
  }
  return { all: sums.all + turn.tokens, copied, said };
}

function filesOf(turn: Turn): string[] {
  const files: string[] = [];
  for (const { reads, writes } of turn.kind === 'reply' ? turn.event.calls : []) {
    if (reads) files.push(...reads);
    if (writes) files.push(...writes);
  }
  return files;
}

function promptTokens({ kind, event }: Turn): number {
  if (kind !== 'prompt') return 0;
  return event.tokens * CHARACTERS_PER_TOKEN > WHOLE_PROMPT_LENGTH && !PLAN_PROMPT.test(event.title)
    ? EXCERPT_LENGTH / CHARACTERS_PER_TOKEN
    : event.tokens;
}
