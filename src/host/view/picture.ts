// The context's size over the conversation, by kind of content.

import { type CallKind, isRewrite, promptSize } from '../../conversation/events';
import { EMPTY_HISTORY, type Layout, rewrite } from '../../conversation/history';
import type { Turn } from '../../conversation/turn';
import type { ContentKind, PicturePoint } from '../../protocol';
import type { OpenConversation } from '../open-conversation';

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
  const points: PicturePoint[] = [];
  let history = EMPTY_HISTORY;
  let turn = 0;
  let base = conversation.start.tokens;
  let dollars: number | undefined = 0;
  let marks: Pick<PicturePoint, 'squash' | 'miss'> = {};
  const isSampled = (): boolean => turn > 0 && (turn % step === 0 || turn === 1);
  const fitBase = (size: number): void => {
    base = Math.max(
      0,
      size - Object.values(inContext(sums, history.layout, turn)).reduce((sum, tokens) => sum + tokens),
    );
  };
  const plot = (): void => {
    points.push({ turn, tokens: { ...inContext(sums, history.layout, turn), base }, dollars, ...marks });
    marks = {};
  };

  for (const event of conversation.events) {
    switch (event.type) {
      case 'request': {
        const cost = catalog.dollars(event.model, event.usage);
        dollars = dollars === undefined || cost === undefined ? undefined : dollars + cost;
        if (event.purpose === 'agent' && isSampled()) fitBase(promptSize(event.usage));
        break;
      }
      case 'prompt':
      case 'reply': {
        if (isSampled()) plot();
        const next = turns[turn++]!;
        if (next.kind === 'reply' && cache.missAt(next.n)) marks.miss = true;
        break;
      }
      default:
        if (isRewrite(event)) history = rewrite(history, event, turn);
        if (event.type === 'squash') marks.squash = true;
    }
  }
  if (turn === 0) return [];
  fitBase(conversation.contextTokens);
  plot();
  return points;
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
    for (const { from, to, event } of conclusions) total -= sum[to]! - sum[event.keepsPrompt ? from : from - 1]!;
    tokens[kind] = total;
  }
  for (const { event } of conclusions) tokens.conclusions += event.tokens;
  return tokens;
}
