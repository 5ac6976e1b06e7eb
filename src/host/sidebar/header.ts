import { coldSendDollars, forecastRewrite } from '../../cache/forecast';
import type { OpenConversation } from '../../open/open-conversation';
import { describeRewrite } from '../../rewrite/commit';
import type { AdviceView, Header } from '../../views';

export function headerOf(open: OpenConversation): Header {
  const { conversation, cache } = open;
  const now = open.now();
  const step = (type: 'undo' | 'redo'): Header['undo'] => {
    const cause = conversation.history[type]?.cause;
    return cause && { label: describeRewrite(cause), forecast: forecastRewrite(cache, { type, at: now }, now) };
  };
  return {
    title: conversation.title,
    source: conversation.start.source,
    isSubagent: conversation.start.subagent,
    client: open.plugin?.view,
    contextTokens: conversation.contextTokens,
    estimated: !conversation.isMeasured,
    baseTokens: conversation.baseTokens,
    window: open.window,
    ...cache.spent(),
    cache: cache.state(now),
    pricedUntil: cache.nextExpiry(now),
    coldSendDollars: coldSendDollars(cache),
    undo: step('undo'),
    redo: step('redo'),
  };
}

export function adviceOf(open: OpenConversation): AdviceView {
  const mode = open.plugin?.heartbeat?.advisorMode ?? open.settings.advisorMode;
  if (mode === 'manual') return { mode, holding: 'Suggestions are off in manual mode.', marks: [] };
  const { suggestion, holding, marks } = open.advisor.advise(open.now(), open.settings);
  if (!suggestion) return { mode, holding, marks };
  // The sidebar asks for a range's figures, so that they are those of its preview.
  const { forecast: _estimate, ...unpriced } = suggestion;
  const due = mode === 'automatic' && open.isLive ? open.advisor.due(open.now()) : undefined;
  return { mode, suggestion: unpriced, holding, marks, due: due && { from: due.from, to: due.to } };
}
