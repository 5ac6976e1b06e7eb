import { coldSendDollars, forecastRewrite } from '../../cache/forecast';
import type { AdviceView, Header } from '../../protocol';
import type { OpenConversation } from '../open-conversation';
import { describeRewrite } from '../rewrites';

export function headerOf(open: OpenConversation): Header {
  const { conversation, cache } = open;
  const now = open.now();
  const step = (type: 'undo' | 'redo'): Header['undo'] => {
    const cause = conversation.history[type]?.cause;
    return cause && { label: describeRewrite(cause), forecast: forecastRewrite(cache, [{ type, at: now }], now) };
  };
  return {
    title: conversation.title,
    source: conversation.start.source,
    model: open.catalog.info(conversation.model).name,
    effort: conversation.effort,
    contextTokens: conversation.contextTokens,
    estimated: !conversation.isMeasured,
    baseTokens: conversation.baseTokens,
    window: open.window,
    ...cache.spent(),
    cache: cache.state(now),
    coldSendDollars: coldSendDollars(cache),
    undo: step('undo'),
    redo: step('redo'),
  };
}

export function adviceOf(open: OpenConversation): AdviceView {
  const mode = open.services.settings().advisorMode;
  if (mode === 'manual') return { mode, holding: 'Suggestions are off in manual mode.', marks: [] };
  const { suggestion, holding, marks } = open.advisor.advise(open.now(), open.services.settings());
  return { mode, suggestion, holding, marks };
}
