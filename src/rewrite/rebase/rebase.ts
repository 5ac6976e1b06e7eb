// Pick, trim or squash for each episode, previewed together and applied as one rewrite. Nothing here changes anything.
//
//   const rebase = yield* Rebase.open(engine, episodes);     // rows, at once
//   rebase.plan(80_000); rebase.estimate(choices);           // estimates, at once: while a target or a key moves
//   const preview = yield* rebase.previewTarget(80_000);     // exact, slower; or rebase.preview(choices, editOf)
//   if (preview.prepared) commit(engine, preview.prepared);

import { shrinkProblem } from '../../compaction/conclusion-text';
import type { SquashParts } from '../../compaction/draft';
import { totalsOf, totalsThrough } from '../../conversation/context';
import type { Squash } from '../../conversation/cuts';
import { formatTokens } from '../../conversation/format';
import { squashesOf } from '../../conversation/history';
import { sizeWithPrompt } from '../../conversation/kept-prompt';
import type { Steps } from '../../conversation/long-work';
import type { Range } from '../../conversation/parts';
import { formatRange, rangeTokens } from '../../conversation/range';
import { basisOf } from '../drafts';
import { type Preparable, prepare, type Prepared, type SquashWish, unlessRefused } from '../prepare';
import { type Choice, type Group, groupsOf, PICK } from './choices';
import { type Row, rowsOf, type TitledRange } from './rebase-rows';
import { RebaseSizes } from './rebase-sizes';
import { chooseFor, leastTokens, squashConcluded } from './target';

/** In a transcript's copy, each conclusion also names the file that holds its turns. */
const POINTER_TOKENS = 150;
/** After this many previews of one target, the first that fits is taken. */
const MOST_ROUNDS = 4;

/** A summary and kept items for the conclusion of exactly these turns, as a `Group` gives them. A trim takes only `kept`. */
export type Edit = Pick<SquashParts, 'summary' | 'author' | 'kept'>;
export type EditOf = (range: Range) => Edit | undefined;

/** A group with the edit that its conclusion was made from. */
type Edited = Group & { edit: Edit | undefined };

/** One choice and one size for each row. */
export interface Plan {
  choices: Choice[];
  /** A conclusion of several rows counts in the first, and the others have 0. */
  sizes: number[];
  /** The whole context, with system prompt and tools. */
  tokensAfter: number;
  /** Set when a target cannot be reached: a sentence that says how far it can go. */
  shortfall?: string;
}

/** A plan with exact sizes. A choice that would not shrink its rows has become a pick. */
export interface Preview extends Plan {
  /** For the forecast and for `commit`. Absent when every row is a pick. */
  prepared?: Prepared;
  /** In turn order, with what the model will see. `prepared.lossAt(index)` tells what each loses. */
  cuts: (Edited & { squash: Squash })[];
  /** The choices that became picks, and why. */
  dropped: (Edited & { problem: string })[];
}

export class Rebase {
  private constructor(
    private readonly source: Preparable,
    private readonly sizes: RebaseSizes,
    private readonly basis: string,
  ) {}

  /** `episodes` tile all the turns. */
  static *open(source: Preparable, episodes: readonly TitledRange[]): Steps<Rebase> {
    const basis = rowBasis(source);
    return new Rebase(source, new RebaseSizes(source.conversation, yield* rowsOf(source, episodes)), basis);
  }

  /** Their ranges never change. A row is replaced when a preview has found its exact size. */
  get rows(): readonly Row[] {
    return this.sizes.rows;
  }

  /** False once the context or the pins have changed. Open it again then, and carry choices over by each row's `from`. */
  get isCurrent(): boolean {
    return this.basis === rowBasis(this.source);
  }

  /** The smallest target that can be reached, as estimated. */
  get leastTokens(): number {
    return leastTokens(this.sizes);
  }

  /** With no target, what is concluded is squashed. */
  plan(target?: number): Plan {
    if (target === undefined) return this.estimate(squashConcluded(this.rows));
    const { choices, reached } = chooseFor(this.sizes, target);
    return { ...this.estimate(choices), shortfall: reached ? undefined : this.shortfall(target) };
  }

  estimate(choices: readonly Choice[]): Plan {
    return { choices: [...choices], sizes: this.sizes.each(choices), tokensAfter: this.sizes.total(choices) };
  }

  /** Chooses again while exact sizes change the choice, so that the result is within the target and not far below it. */
  *previewTarget(target?: number, editOf?: EditOf): Steps<Preview> {
    if (target === undefined) return yield* this.preview(squashConcluded(this.rows), editOf);
    const perCut = this.source.conversation.start.source === 'transcript' ? POINTER_TOKENS : 0;
    for (let round = 1, margin = 0; ; round++) {
      const { choices, reached } = chooseFor(this.sizes, target - margin);
      const preview = yield* this.preview(choices, editOf);
      const excess = preview.tokensAfter + preview.cuts.length * perCut - target;
      const next = chooseFor(this.sizes, target - margin).choices;
      if (round < MOST_ROUNDS && JSON.stringify(next) !== JSON.stringify(choices)) continue;
      if (excess <= 0 || (!reached && preview.tokensAfter <= target)) return preview;
      if (!reached) return { ...preview, shortfall: this.shortfall(target) };
      margin += Math.max(target - margin - this.sizes.total(choices), 0) + Math.max(excess, margin / 2);
    }
  }

  *preview(choices: readonly Choice[], editOf?: EditOf): Steps<Preview> {
    const { source, rows } = this;
    const { conversation } = source;
    const dropped: Preview['dropped'] = [];
    const cuts: Preview['cuts'] = [];
    let prepared: Prepared | undefined;
    let groups = groupsOf(rows, choices).map((group): Edited => ({ ...group, edit: editOf?.(group) }));
    while (groups.length > 0 && !prepared) {
      const wishes = groups.map((group) => this.wishFor(group));
      const attempt = unlessRefused(yield* prepare(source, wishes));
      for (const [index, squash] of squashesOf(attempt.event).entries()) {
        const group = groups[index]!;
        const size = sizeWithPrompt(conversation, squash);
        const grows = size >= rangeTokens(conversation, group) && !wishes[index]!.summary;
        const problem =
          shrinkProblem(conversation, squash) ?? (grows ? `Turns ${formatRange(group)} would not shrink.` : undefined);
        // A summary that was typed too long says nothing of what the row can shrink to.
        if (!problem || !wishes[index]!.summary) this.sizes.learn(group, size);
        if (problem) dropped.push({ ...group, problem });
        else cuts.push({ ...group, squash });
      }
      if (cuts.length === groups.length) prepared = attempt;
      else groups = cuts.splice(0);
    }

    const made = rows.map(() => PICK);
    for (const { action, first, last, to } of cuts) {
      made.fill({ action, joins: true }, first + 1, last + 1);
      made[first] = to < rows[last]!.cut!.to ? { action, through: to } : { action };
    }
    const after = prepared ? conversation.contextAfter(prepared.event) : conversation.context;
    return {
      choices: made,
      sizes: rows.map(({ from, to }) => totalsThrough(after, to).end - totalsThrough(after, from - 1).end),
      tokensAfter: conversation.baseTokens + totalsOf(after).end,
      prepared,
      cuts,
      dropped,
    };
  }

  private wishFor({ from, to, action, first, last, edit }: Edited): SquashWish {
    const { summary, author = 'digest', kept } = edit ?? {};
    const others = this.rows.slice(first + 1, last + 1).filter(({ continues }) => !continues).length;
    const title = this.rows[first]!.title + (others > 0 ? `, and ${others} more` : '');
    return { type: 'squash', from, to, title, author, kept, ...(action === 'trim' ? { trim: true } : { summary }) };
  }

  private shortfall(target: number): string {
    // Rounded up, so that asking for the size that is named reaches it.
    const least = Math.ceil(Math.max(this.leastTokens, target + 1) / 1_000) * 1_000;
    return `${formatTokens(target)} cannot be reached. The least is about ${formatTokens(least)}, with ${formatTokens(this.source.conversation.baseTokens)} of system prompt and tools and the newest turns kept whole. Open work is cut only for a target that can be reached.`;
  }
}

function rowBasis({ conversation }: Preparable): string {
  return `${totalsOf(conversation.context).key} ${basisOf(conversation, [])}`;
}
