// The context's size over the conversation, by kind of content.

import { type CallKind, promptSize } from '../../conversation/events';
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
const NONE: Tokens = { base: 0, prompts: 0, answers: 0, thinking: 0, reads: 0, edits: 0, commands: 0, conclusions: 0 };
const KINDS = Object.keys(NONE) as ContentKind[];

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
      case 'squash':
      case 'restore':
      case 'undo':
      case 'redo':
      case 'clear':
        history = rewrite(history, event, turn);
        if (event.type === 'squash') marks.squash = true;
        break;
      default:
    }
  }
  if (turn === 0) return [];
  fitBase(conversation.contextTokens);
  plot();
  return points;
}

/** Entry n holds the tokens of turns 1 to n. */
function runningSums(turns: readonly Turn[]): Tokens[] {
  const sums = [NONE];
  for (const turn of turns) {
    const sum = { ...sums.at(-1)! };
    sums.push(sum);
    if (turn.abandoned) continue;
    if (turn.kind === 'prompt') {
      sum.prompts += turn.tokens;
      continue;
    }
    const thinking = Math.min(turn.event.thinkingTokens, turn.tokens);
    const { calls } = turn.event;
    sum.thinking += thinking;
    if (calls.length === 0) sum.answers += turn.tokens - thinking;
    for (const { kind } of calls)
      sum[KIND_OF_CALL[kind] ?? 'commands'] += Math.round((turn.tokens - thinking) / calls.length);
  }
  return sums;
}

function inContext(sums: Tokens[], { conclusions, clearedThrough }: Layout, lastTurn: number): Tokens {
  const tokens = { ...sums[lastTurn]! };
  const remove = (after: number, through: number): void => {
    for (const kind of KINDS) tokens[kind] -= sums[through]![kind] - sums[after]![kind];
  };
  remove(0, clearedThrough);
  for (const { from, to, event } of conclusions) {
    remove(event.keepsPrompt ? from : from - 1, to);
    tokens.conclusions += event.tokens;
  }
  return tokens;
}
