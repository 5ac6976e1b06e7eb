// What recorded conversations would have cost under each policy. It cannot tell whether their tasks would have succeeded.

import type { Catalog } from '../models/catalog';
import type { Renewal } from '../cache/cache-figures';
import type { Conversation } from '../conversation/conversation';
import type { RequestEvent } from '../conversation/events';
import { promptSize } from '../conversation/parts';
import { Bill } from './policy-bill';
import { Peer, peersFor } from './peers';
import { play } from './play';
import { Product, PRODUCT_POLICIES } from './product';
import type { ReplayReport } from './report';
import { type Script, scriptOf } from './script';

export const REPLAY_MODEL = 'claude-opus-5-6';
const AS_RECORDED = 'as-recorded';

export interface ReplayOptions {
  catalog: Catalog;
  model?: string;
  /** All of them by default. */
  policies?: string[];
  /** Whether old cache entries stay warm. By default they do, as the peers' models assume of the system prompt. */
  renewal?: Renewal;
  /** Awaited between pieces of work, so that an event loop can run. It may throw to stop the replay. */
  pause?: () => Promise<void>;
}

export async function replay(
  conversations: Iterable<Conversation> | AsyncIterable<Conversation>,
  { catalog, model = REPLAY_MODEL, policies, renewal = 'stayWarm', pause }: ReplayOptions,
): Promise<ReplayReport> {
  const { prices, window } = catalog.info(model);
  if (!prices) throw new Error(`The prices of ${model} are unknown. Choose another model, or set its prices.`);
  const peers = peersFor(window);
  const known = [AS_RECORDED, ...Object.keys(peers), ...Object.keys(PRODUCT_POLICIES)];
  const unknown = policies?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no policy "${unknown}". Choose from ${known.join(', ')}.`);

  const bills = new Map((policies ?? known).map((name) => [name, new Bill(catalog, model)]));
  const report: ReplayReport = { model, conversations: 0, requests: 0, outputCost: 0, policies: {} };
  for await (const conversation of conversations) {
    const requests = conversation.events.filter((event) => event.type === 'request');
    const agentRequests = requests.filter(({ purpose }) => purpose === 'agent');
    if (agentRequests.length === 0) continue;
    report.conversations++;
    report.requests += agentRequests.length;
    for (const { usage } of agentRequests)
      report.outputCost += (usage.output * catalog.prices(model, promptSize(usage))!.output) / 1e6;

    const script = scriptOf(conversation, model);
    for (const [name, bill] of bills) {
      const peer = peers[name];
      const product = PRODUCT_POLICIES[name];
      if (peer) await play(script, bill, (run) => new Peer(peer, run), pause);
      else if (product) await play(script, bill, (run) => new Product(product, run, catalog, renewal), pause);
      else billAsRecorded(requests, script, bill);
    }
  }
  for (const [name, bill] of bills) report.policies[name] = bill.result;
  return report;
}

function billAsRecorded(requests: RequestEvent[], { compactions, work }: Script, bill: Bill): void {
  for (const { purpose, usage } of requests) {
    bill.charge(purpose, purpose === 'agent' ? { ...usage, output: 0 } : usage);
    if (purpose === 'agent') bill.countRequest(promptSize(usage));
  }
  for (const turn of compactions) bill.countSquash(work.blockerAt(turn) !== undefined);
}
