// What old conclusions are expected to leave in a merge. The advisor asks before every request, so the answer is kept.

import type { Conversation } from '../../conversation/conversation';
import type { Squash } from '../../conversation/cuts';
import { estimatorFor } from '../../models/estimate';
import { withoutLabel } from '../ledger/copied-prompts';
import { sectionTexts } from '../ledger/ledger';
import { oldEntries, thinnedEntry } from './old-entries';
import { OldPrompts } from './old-prompts';

const MOST_KEPT = 16;

interface Inherited {
  /** Prompts and entries that stay. */
  copied: number;
  /** Summaries that a digest can quote. */
  said: number;
}

export class InheritedSize {
  private readonly known = new Map<string, Inherited>();

  constructor(private readonly conversation: Conversation) {}

  of(old: readonly Squash[]): Inherited {
    if (old.length === 0) return { copied: 0, said: 0 };
    const key = old.map(({ id }) => id).join();
    if (this.known.size > MOST_KEPT) this.known.clear();
    if (!this.known.has(key)) this.known.set(key, this.measure(old));
    return this.known.get(key)!;
  }

  private measure(old: readonly Squash[]): Inherited {
    const { conversation } = this;
    const estimator = estimatorFor(conversation.model, conversation.calibration);
    const range = { from: old[0]!.from, to: old.at(-1)!.to };
    const blocks = old.flatMap(({ body }) => body.prompts);
    const words = blocks.map(withoutLabel);
    const prompts = conversation
      .reader(OldPrompts)
      .thin(words)
      .flatMap((part, index) => (part ? part + blocks[index]!.text.slice(words[index]!.length) : []));
    const standing = [
      ...old.flatMap(({ body }) => body.entries!.filter(({ kind }) => kind === 'kept')),
      ...old.at(-1)!.body.entries!.filter(({ kind }) => kind === 'todo'),
    ];
    const entries = [thinnedEntry(range), ...oldEntries(conversation, old, range.to).flat(), ...standing];
    return {
      copied: estimator.text([...prompts, ...sectionTexts(entries)].join('\n')),
      said: estimator.text(old.map(({ body }) => body.summary).join('\n')),
    };
  }
}
