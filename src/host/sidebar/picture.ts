// The context's size over the conversation, by kind of content. A squash that was taken back is not drawn.

import type { Conversation } from '../../conversation/conversation';
import { type Handlers, ignoring } from '../../conversation/cursor';
import type { Squash } from '../../conversation/cuts';
import type { EventOf, HistoryEvent } from '../../conversation/events';
import { EMPTY_HISTORY, type Layout, squashesOf } from '../../conversation/history';
import { type CallKind, promptSize } from '../../conversation/parts';
import type { Turn } from '../../conversation/turn';
import type { OpenConversation } from '../../open/open-conversation';
import type { ContentKind, PicturePoint } from '../../views';

const MOST_POINTS = 300;
const KIND_OF_CALL: Partial<Record<CallKind, ContentKind>> = {
  read: 'reads',
  search: 'reads',
  review: 'reads',
  context: 'reads',
  edit: 'edits',
};

type Tokens = Record<ContentKind, number>;
type Sums = Record<ContentKind, Float64Array>;
const KINDS: ContentKind[] = ['base', 'prompts', 'answers', 'thinking', 'reads', 'edits', 'commands', 'conclusions'];

export function pictureOf({ conversation, catalog, cache }: OpenConversation): PicturePoint[] {
  const { turns } = conversation;
  const sums = runningSums(turns);
  const step = Math.ceil(turns.length / MOST_POINTS);
  const standing = standingSquashes(conversation);
  const points: PicturePoint[] = [];
  let { layout } = EMPTY_HISTORY;
  let turn = 0;
  let base = conversation.start.tokens;
  let dollars: number | undefined = 0;
  let marks: Pick<PicturePoint, 'squash' | 'miss'> = {};
  const isSampled = (): boolean => turn > 0 && (turn % step === 0 || turn === 1);
  const fitBase = (size: number): void => {
    base = Math.max(0, size - Object.values(inContext(sums, layout, turn)).reduce((sum, tokens) => sum + tokens));
  };
  const plot = (): void => {
    points.push({ turn, tokens: { ...inContext(sums, layout, turn), base }, dollars, ...marks });
    marks = {};
  };
  const nextTurn = (): void => {
    if (isSampled()) plot();
    const next = turns[turn++]!;
    if (next.kind === 'reply' && cache.missAt(next.n)) marks.miss = true;
  };
  const change = (event: HistoryEvent | EventOf<'rewind'>): void => {
    const after = conversation.layouts.get(event)!;
    layout = { ...after, conclusions: after.conclusions.filter(({ squash }) => standing.has(squash)) };
    if (event.type === 'rewrite' && squashesOf(event).some((squash) => standing.has(squash))) marks.squash = true;
  };

  const handlers: Handlers = {
    request({ model, usage, purpose }) {
      const cost = catalog.dollars(model, usage);
      dollars = dollars === undefined || cost === undefined ? undefined : dollars + cost;
      if (purpose === 'agent' && isSampled()) fitBase(promptSize(usage));
    },
    prompt: nextTurn,
    reply: nextTurn,
    rewrite: change,
    undo: change,
    redo: change,
    rewind: change,
    ...ignoring('start', 'toolStarted', 'toolResult', 'note', 'stop', 'settings', 'dropThinking'),
    ...ignoring('pin', 'unpin', 'proposal', 'withdraw', 'dismiss', 'episode'),
  };
  conversation.cursor(handlers).catchUp();
  if (turn === 0) return [];
  fitBase(conversation.contextTokens);
  plot();
  return points;
}

/** The squashes that were not undone, restored or rewound. One that a later squash or a clear took in still stands. */
function standingSquashes(conversation: Conversation): Set<Squash> {
  const standing = new Set<Squash>();
  let before = EMPTY_HISTORY.layout;
  for (const [event, after] of conversation.layouts) {
    const isTakenBack =
      event.type !== 'redo' && (event.type !== 'rewrite' || event.cuts.some(({ type }) => type === 'restore'));
    if (isTakenBack) for (const { squash } of before.conclusions) standing.delete(squash);
    for (const { squash } of after.conclusions) standing.add(squash);
    before = after;
  }
  return standing;
}

/** For each kind, entry n holds the tokens of turns 1 to n. */
function runningSums(turns: readonly Turn[]): Sums {
  const sums = Object.fromEntries(KINDS.map((kind) => [kind, new Float64Array(turns.length + 1)])) as Sums;
  for (const turn of turns) {
    const { n, tokens } = turn;
    if (turn.abandoned) continue;
    if (turn.kind === 'prompt') {
      sums.prompts[n] = tokens;
      continue;
    }
    const thinking = (sums.thinking[n] = Math.min(turn.event.thinkingTokens, tokens));
    const { calls } = turn.event;
    if (calls.length === 0) sums.answers[n] = tokens - thinking;
    for (const { kind } of calls)
      sums[KIND_OF_CALL[kind] ?? 'commands'][n]! += Math.round((tokens - thinking) / calls.length);
  }
  for (const sum of Object.values(sums)) for (let n = 1; n < sum.length; n++) sum[n]! += sum[n - 1]!;
  return sums;
}

function inContext(sums: Sums, { conclusions, clearedThrough }: Layout, lastTurn: number): Tokens {
  const tokens = {} as Tokens;
  for (const kind of KINDS) {
    const sum = sums[kind];
    let total = sum[lastTurn]! - sum[clearedThrough]!;
    for (const { from, to, squash } of conclusions) total -= sum[to]! - sum[squash.keepsPrompt ? from : from - 1]!;
    tokens[kind] = total;
  }
  for (const { squash } of conclusions) tokens.conclusions += squash.tokens;
  return tokens;
}
