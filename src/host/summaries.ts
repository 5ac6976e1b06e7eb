// Summarizer calls, and the squashes that the host makes without a preview.

import { startEvent } from '../agent/start';
import { summarize, type SummaryListener } from '../agent/summarizer';
import { usageOf } from '../cache/bills';
import { summarizerDollars, summarizerEnd, summaryTokens } from '../cache/forecast';
import { shrinkProblem } from '../compaction/draft';
import { summaryInstruction } from '../compaction/instructions';
import type { Context } from '../conversation/context';
import { Conversation } from '../conversation/conversation';
import type { Range, RequestEvent } from '../conversation/events';
import { formatDollars } from '../conversation/format';
import { rangeProblem, rangeTokens } from '../conversation/range';
import { unansweredCalls } from '../conversation/turn';
import { continueAsLog } from '../transcripts/convert';
import type { OpenConversation } from './open-conversation';
import { requireClient } from './services';

/** Our system prompt, tools and instruction. */
const REQUEST_OVERHEAD = 3_000;

export interface SummaryOptions extends Omit<SummaryListener, 'onBilled'> {
  action: 'squash' | 'handoff';
  steer?: string;
}

export async function writeSummary(open: OpenConversation, range: Range, options: SummaryOptions): Promise<string> {
  const client = await requireClient(open.services);
  const { conversation } = open;
  const instruction = summaryInstruction(conversation, range, options);
  if (open.isLive) {
    const context = answered(conversation.context.slice(0, summarizerEnd(open.cache, range, open.now()) + 1));
    const request = { context, markers: open.markers('summary', context), instruction };
    return summarize(client, conversation, request, { ...options, onBilled: (event) => open.append(event) });
  }
  // A transcript's cache is its client's, so there is none to read, and only the range is sent.
  const { model, effort } = open.services.settings();
  const start = startEvent({ at: open.now(), cwd: conversation.start.cwd, model, effort, rules: '' });
  const ours = Conversation.from(await continueAsLog(open.journal, start));
  // The header shows what the transcript cost its own client, so this is told apart.
  const onBilled = ({ usage }: RequestEvent): void => {
    open.emit('told', `The request for a summary cost ${formatDollars(open.catalog.dollars(model, usage))}.`);
  };
  const context = ours.context.filter(({ first }) => first >= range.from && first <= range.to);
  return summarize(client, ours, { context, markers: [], instruction }, { ...options, onBilled });
}

export function summaryPrice(open: OpenConversation, range: Range): number | undefined {
  if (open.isLive) return summarizerDollars(open.cache, range, open.now());
  const tokens = rangeTokens(open.conversation, range);
  const usage = usageOf({ cacheRead: 0, cacheWrite: 0 }, '5m', tokens + REQUEST_OVERHEAD, summaryTokens(tokens));
  return open.catalog.dollars(open.services.settings().model, usage);
}

/** Without a turn whose calls have no results yet. */
function answered(context: Context): Context {
  const last = context.at(-1);
  return context.slice(0, last?.kind === 'turn' && unansweredCalls(last.turn).length > 0 ? -1 : undefined);
}

/**
 * Squashes with Claude's summary, or with the digest when that cannot be had.
 * Resolves to false, with nothing changed, if the range no longer fits or would not shrink.
 */
export async function squashUnattended(
  open: OpenConversation,
  range: Range & { reason: string },
  { signal, useModel }: { signal: AbortSignal; useModel: boolean },
): Promise<boolean> {
  const { conversation } = open;
  const { rewrites } = conversation;
  if (rangeProblem(conversation, range)) return false;
  const draft = await open.draftInSlices(range);
  const squashWith = (summary: string | undefined): ReturnType<typeof draft.squash> =>
    draft.squash({
      summary: summary ?? draft.digest,
      author: summary ? 'summarizer' : 'digest',
      at: open.now(),
      reason: range.reason,
    });
  // Checked first, so that nothing is paid for a range that cannot shrink.
  if (shrinkProblem(conversation, squashWith(undefined))) return false;

  const summary = useModel
    ? await writeSummary(open, range, { action: 'squash', signal }).catch(() => undefined)
    : undefined;
  if (signal.aborted || conversation.rewrites !== rewrites) return false;
  const written = squashWith(summary);
  open.append(shrinkProblem(conversation, written) ? squashWith(undefined) : written);
  return true;
}
