// The sidebar's preview of one range, shown as a rebase of that range alone.

import type { Range } from '../../conversation/parts';
import { formatRange, rangeTokens } from '../../conversation/range';
import type { OpenConversation } from '../../open/open-conversation';
import type { Detail, TabRow } from '../../rebase-protocol';
import { PICK } from '../../rewrite/rebase/choices';
import { applyPreview } from '../actions';
import type { Host } from '../host';
import { aroundSummary } from './context-passages';
import { plainRange, type SubjectMessage, type TabSubject } from './tab-subject';

export class RangeSubject implements TabSubject {
  constructor(
    private readonly host: Host,
    private readonly open: OpenConversation,
  ) {}

  view(): ReturnType<TabSubject['view']> {
    const { conversation, previewer } = this.open;
    const preview = previewer.view;
    if (!preview) return undefined;
    const { from, to, forecast, problem, writing, waiting } = preview;
    const rowOf = (range: Range, title: string): TabRow => {
      const tokens = range.from > range.to ? 0 : rangeTokens(conversation, range);
      return { ...range, title, tokens, concluded: true, continues: false, can: [] };
    };
    const before = rowOf({ from: 1, to: from - 1 }, 'Earlier turns');
    const after = rowOf({ from: to + 1, to: conversation.turns.length }, 'Later turns');
    const isHandoff = preview.action === 'handoff' || undefined;
    const restTokens = isHandoff ? 0 : after.tokens - forecast.thinkingDropped;
    return {
      rows: [before, rowOf({ from, to }, `Turns ${formatRange(preview)}`), after],
      plan: {
        choices: [PICK, { action: 'squash' }, PICK],
        sizes: [isHandoff ? 0 : before.tokens, preview.conclusionTokens, Math.max(0, restTokens)],
        tokensAfter: forecast.tokensAfter,
        leastTokens: forecast.tokensAfter,
        key: formatRange(preview),
      },
      offer: { forecast, problem, isHandoff },
      progress: writing ? { state: 'writing', done: 0, count: 1 } : waiting ? { state: 'waiting' } : null,
    };
  }

  detail(): Detail | undefined {
    const preview = this.open.previewer.view;
    if (!preview) return undefined;
    const { author, replacedAuthor, writing, loss, kept, warning } = preview;
    const text = writing ? (this.open.streams.get('summary') ?? '') : preview.summary;
    return {
      ...plainRange(preview),
      ...aroundSummary(preview.prompts, preview.ledger),
      title: preview.action === 'handoff' ? 'HANDOFF.md' : 'The conclusion',
      action: 'squash',
      tokens: preview.rangeTokens,
      tokensAfter: preview.conclusionTokens,
      summary: { text, author, replacedAuthor, dollars: preview.summarizerDollars, isWriting: writing },
      moreTurns: 0,
      loss,
      kept,
      warning,
    };
  }

  handle(message: SubjectMessage): void | Promise<void> {
    const { previewer } = this.open;
    switch (message.type) {
      case 'editSummary':
      case 'useDigest':
      case 'useReplaced':
      case 'keep':
        return previewer.change(message);
      case 'write':
        return previewer.write(previewer.view?.focus ?? '');
      case 'stopSummary':
        return previewer.stopWriting();
      case 'apply':
        return applyPreview(this.host, message.when);
      case 'cancelWaiting':
        return previewer.cancel();
      default:
    }
  }
}
