// What choices are expected to leave. Estimates give way to exact sizes as previews make the conclusions.

import type { Conversation } from '../../conversation/conversation';
import { rangeTokens } from '../../conversation/range';
import { type Choice, type Group, groupsOf } from './choices';
import { expectedSize, type Row, sizeAfter } from './rebase-rows';
import type { Sizing } from './target';

export class RebaseSizes implements Sizing {
  private readonly joined = new Map<string, number>();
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
    if (group.first === group.last) {
      const row = rows[group.first]!;
      const size = sizeAfter(conversation, row, conclusion);
      rows[group.first] = { ...row, [group.action === 'trim' ? 'trimmed' : 'squashed']: size };
      return;
    }
    this.joined.set(keyOf(group), conclusion);
    this.joinedError = conclusion / expectedSize(conversation, group);
  }

  private sizeOf(group: Group): number {
    const { conversation } = this;
    const row = this.rows[group.last]!;
    if (group.first === group.last) return (group.action === 'trim' ? row.trimmed : row.squashed) ?? row.tokens;
    const conclusion = this.joined.get(keyOf(group)) ?? expectedSize(conversation, group) * this.joinedError;
    const rest = rangeTokens(conversation, { from: group.to + 1, to: row.to });
    return Math.min(Math.round(conclusion), rangeTokens(conversation, group)) + rest;
  }
}

function keyOf({ from, to }: Group): string {
  return `${from} ${to}`;
}
