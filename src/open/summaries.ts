// Has Claude write the summary of a range, and says first what that will cost.

import { startEvent } from '../agent/start';
import { summarize, type SummaryListener } from '../agent/summarizer';
import { summaryInstruction, type SummarySubject } from '../compaction/instructions';
import { Conversation } from '../conversation/conversation';
import type { RequestEvent } from '../conversation/events';
import { formatDollars } from '../conversation/format';
import { summarizerContext, summarizerDollars, uncachedSummarizerDollars } from '../rewrite/summary-cost';
import { continuedLog } from './continued-log';
import type { OpenConversation } from './open-conversation';
import { requireClient } from './services';

/** Our system prompt and tools, without a project's rules. */
const BASE_TOKENS = 2_600;

export interface SummaryOptions extends Omit<SummaryListener, 'onBilled'> {
  steer?: string;
  /** Takes the place of the notice of what a request for a transcript cost. */
  onCost?: (dollars: number | undefined) => void;
}

export async function writeSummary(
  open: OpenConversation,
  subject: SummarySubject,
  options: SummaryOptions,
): Promise<string> {
  const { conversation, plugin } = open;
  const instructionFor = (sent: Conversation): string =>
    summaryInstruction(sent, subject, { action: subject.action, steer: options.steer });
  if (plugin?.heartbeat) return plugin.summarize(instructionFor(conversation), options.signal);
  const client = await requireClient(open.services);
  if (open.conversation.start.source === 'agent') {
    const context = summarizerContext(open.cache, subject, open.now());
    const request = {
      context,
      markers: open.markers('summary', false, context),
      instruction: instructionFor(conversation),
    };
    // Nothing is paid for that could not then be recorded.
    const release = open.log.hold?.();
    return summarize(client, conversation, request, { ...options, onBilled: (event) => open.append(event) }).finally(
      release,
    );
  }
  // A transcript's cache is its client's, so there is none to read, and only the range is sent.
  const { model, effort } = open.settings;
  const start = startEvent({ at: open.now(), cwd: conversation.cwd, model, effort, rules: '' });
  const ours = Conversation.from(await continuedLog(open.services, conversation, start));
  // The header shows what the transcript cost its own client, so this is told apart.
  const { onCost = (dollars) => open.tell(`The request for a summary cost ${formatDollars(dollars)}.`) } = options;
  const onBilled = ({ usage }: RequestEvent): void => onCost(open.catalog.dollars(model, usage));
  const context = ours.context.filter(({ first }) => first >= subject.from && first <= subject.to);
  return summarize(client, ours, { context, markers: [], instruction: instructionFor(ours) }, { ...options, onBilled });
}

/** Unknown if any part is. */
export function totalDollars(parts: readonly (number | undefined)[]): number | undefined {
  return parts.includes(undefined) ? undefined : parts.reduce<number>((sum, dollars) => sum + dollars!, 0);
}

export function summaryPrice(open: OpenConversation, subject: SummarySubject): number | undefined {
  // A running client sends all that it has, and not only the turns up to the range's end.
  if (open.plugin?.heartbeat) return summarizerDollars(open.cache, subject, open.now(), open.conversation.turns.length);
  return open.conversation.start.source === 'agent'
    ? summarizerDollars(open.cache, subject, open.now())
    : uncachedSummarizerDollars(open.cache, subject, { model: open.settings.model, baseTokens: BASE_TOKENS });
}
