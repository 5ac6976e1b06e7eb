// What choices are expected to leave. Estimates give way to exact sizes as previews make the conclusions.

import type { Conversation } from '../../conversation/conversation';
import { indexFrom, totalsThrough } from '../../conversation/context';
import { rangeTokens } from '../../conversation/range';
import { type Choice, type Group, groupsOf } from './choices';
import { expectedSize, isWorthCutting, type Row, sizeAfter } from './rebase-rows';
import type { Sizing } from './target';

export class RebaseSizes implements Sizing {
  /** Exact sizes of the conclusions that are not of one whole row. */
  private readonly known = new Map<string, number>();
  /** How the last conclusion of several rows compared with its estimate. Its neighbours will be much alike. */
  private joinedError = 1;

  constructor(
    private readonly conversation: Conversation,
    readonly rows: Row[],
  ) {}

  total(choices: readonly Choice[]): number {
    return this.each(choices).reduce((sum, tokens) => sum + tokens, this.conversation.baseTokens);
  }

  /** By row. A conclusion of several rows counts in the first. */
  each(choices: readonly Choice[]): number[] {
    const { rows } = this;
    const groups = groupsOf(rows, choices);
    const firstCut = groups[0]?.first ?? Infinity;
    const sizes = rows.map(({ tokens, thinkingTokens }, index) => tokens - (index > firstCut ? thinkingTokens : 0));
    for (const group of groups) sizes.fill(0, group.first, group.last + 1)[group.first] = this.sizeOf(group);
    return sizes;
  }

  /** `conclusion` is the exact size of the group's conclusion, with the prompt that it keeps. */
  learn(group: Group, conclusion: number): void {
    const { conversation, rows } = this;
    if (this.isWholeRow(group)) {
      const row = rows[group.first]!;
      const size = sizeAfter(conversation, row, conclusion);
      rows[group.first] = { ...row, [group.action === 'trim' ? 'trimmed' : 'squashed']: size };
      return;
    }
    this.known.set(keyOf(group), conclusion);
    if (group.action === 'squash') this.joinedError = conclusion / expectedSize(conversation, group);
  }

  endsIn({ cut }: Row): number[] {
    const { context } = this.conversation;
    return context
      .slice(indexFrom(context, cut!.from), indexFrom(context, cut!.to))
      .flatMap((segment) => (segment.kind === 'turn' && segment.turn.kind === 'reply' ? segment.first : []));
  }

  private isWholeRow({ first, last, to }: Group): boolean {
    return first === last && to === this.rows[first]!.cut!.to;
  }

  private sizeOf(group: Group): number {
    const { conversation } = this;
    const row = this.rows[group.last]!;
    if (this.isWholeRow(group)) return (group.action === 'trim' ? row.trimmed : row.squashed) ?? row.tokens;
    const before = rangeTokens(conversation, group);
    const conclusion =
      this.known.get(keyOf(group)) ??
      (group.action === 'trim'
        ? (before * (row.trimmed ?? row.tokens)) / row.tokens
        : expectedSize(conversation, group) * this.joinedError);
    const [start, end] = [totalsThrough(conversation.context, group.to), totalsThrough(conversation.context, row.to)];
    const rest = end.end - start.end - (end.thinkingEnd - start.thinkingEnd);
    return (isWorthCutting(before, conclusion) ? Math.round(conclusion) : before) + rest;
  }
}

function keyOf({ from, to }: Group): string {
  return `${from} ${to}`;
}
