// How large a conclusion may be, worked out from heads, so that the advisor can ask before every request.

import type { Conversation } from '../conversation/conversation';
import { type Cursor, ignoring } from '../conversation/cursor';
import { covers } from '../conversation/history';
import type { Range } from '../conversation/parts';
import { rangeTokens } from '../conversation/range';
import type { Turn } from '../conversation/turn';
import { EXCERPT_LENGTH, keepsPrompt, WHOLE_PROMPT_LENGTH } from './ledger/copied-prompts';

/** A conclusion aims at this share of its original turns. */
const SHARE = 0.046;
/** The digest and the names get this much even when prompts and files have used up the share. */
const LEAST_SHARE = 0.03;
const LEAST_ROOM = 700;
const MOST_ROOM = 7_000;
const RESQUASHED_SHARE = 0.7;
/** The call, the headings and the sentence on recall. */
const FRAME_TOKENS = 150;
const FILE_TOKENS = 14;
export const CHARACTERS_PER_TOKEN = 3;

interface Sums {
  /** As the turns were first estimated. */
  all: number;
  /** What a conclusion must copy: prompts and file names. */
  copied: number;
}

/** A file that was named this few turns ago is most likely in the same range, and so listed already. */
const SAME_RANGE_TURNS = 40;

/** What a squash with the digest is expected to leave, without a kept prompt. */
export function expectConclusion(conversation: Conversation, range: Range): { tokens: number; keepsPrompt: boolean } {
  const first = conversation.turn(range.from);
  const keeps = keepsPrompt(first);
  const { all, copied } = conversation.reader(RunningSums).of(range);
  let tokens = FRAME_TOKENS + copied + roomFor(conversation, range, FRAME_TOKENS + copied, all);
  if (first && keeps) tokens -= promptTokens(first);
  for (const { turn, text } of conversation.pins.values()) {
    if (turn < range.from || turn > range.to) continue;
    tokens += text === undefined ? (conversation.turn(turn)?.tokens ?? 0) : text.length / CHARACTERS_PER_TOKEN;
  }
  return { tokens: Math.round(Math.min(tokens, rangeTokens(conversation, range))), keepsPrompt: keeps };
}

/** The tokens left for the digest and the names, beside what must be copied. */
export function roomFor(
  conversation: Conversation,
  range: Range,
  copiedTokens: number,
  originalTokens: number,
): number {
  const room = roomBeside(copiedTokens, originalTokens);
  const covered = conversation.conclusions.filter((each) => covers(range, each) && !covers(each, range));
  if (covered.length === 0) return room;
  // Turns that were squashed to a line do not get their whole share back.
  const squashed = covered.reduce((sum, { tokens }) => sum + tokens, 0);
  return Math.min(room, squashed * RESQUASHED_SHARE + roomBeside(0, rangeTokens(conversation, range) - squashed));
}

function roomBeside(copiedTokens: number, originalTokens: number): number {
  const least = Math.max(originalTokens * LEAST_SHARE, Math.min(LEAST_ROOM, originalTokens / 5));
  return Math.min(Math.max(originalTokens * SHARE - copiedTokens, least), MOST_ROOM);
}

class RunningSums {
  /** Index n holds turns 1 to n. The last turn is left out, since it can still grow. */
  private readonly through: Sums[] = [{ all: 0, copied: 0 }];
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
    return { all: end.all - start.all, copied: end.copied - start.copied };
  }
}

function add(sums: Sums, turn: Turn, files: ReadonlyMap<string, number>): Sums {
  if (turn.abandoned) return sums;
  const fresh = filesOf(turn).filter((file) => turn.n - (files.get(file) ?? -Infinity) > SAME_RANGE_TURNS);
  return { all: sums.all + turn.tokens, copied: sums.copied + promptTokens(turn) + fresh.length * FILE_TOKENS };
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
  return event.tokens * CHARACTERS_PER_TOKEN > WHOLE_PROMPT_LENGTH
    ? EXCERPT_LENGTH / CHARACTERS_PER_TOKEN
    : event.tokens;
}
