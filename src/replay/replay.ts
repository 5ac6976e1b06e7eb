// What recorded conversations would have cost under each policy. It cannot tell whether their tasks would have succeeded.

import type { Catalog } from '../models/catalog';
import type { Renewal } from '../cache/cache-figures';
import type { RequestEvent } from '../conversation/events';
import type { Log } from '../conversation/log';
import { promptSize } from '../conversation/parts';
import type { Policy } from '../strategy/next-step';
import { BilledRequests } from './billed-requests';
import { Bill } from './policy-bill';
import { Peer, peersFor } from './peers';
import { play } from './play';
import { Product, PRODUCT_POLICIES, rulesFor } from './product';
import { OWN_SETTINGS, type ReplayReport } from './report';
import { type Script, scriptOf } from './script';

export const REPLAY_MODEL = 'claude-opus-5-6';
const AS_RECORDED = 'as-recorded';

export type Recording = Pick<Log, 'path' | 'conversation'>;

export interface ReplayOptions {
  catalog: Catalog;
  model?: string;
  /** All of them by default. */
  policies?: string[];
  /** The user's own, which add the policy `OWN_SETTINGS`. */
  settings?: Policy;
  /** Whether old cache entries stay warm. By default they do, as the peers' models assume of the system prompt. */
  renewal?: Renewal;
  /** Awaited between pieces of work, so that an event loop can run. It may throw to stop the replay. */
  pause?: () => Promise<void>;
}

export async function replay(
  recordings: Iterable<Recording> | AsyncIterable<Recording>,
  { catalog, model = REPLAY_MODEL, policies, settings, renewal = 'stayWarm', pause }: ReplayOptions,
): Promise<ReplayReport> {
  const { prices, window } = catalog.info(model);
  if (!prices) throw new Error(`The prices of ${model} are unknown. Choose another model, or set its prices.`);
  const peers = peersFor(window);
  const products = settings ? { ...PRODUCT_POLICIES, [OWN_SETTINGS]: rulesFor(settings) } : PRODUCT_POLICIES;
  const known = [AS_RECORDED, ...Object.keys(peers), ...Object.keys(products)];
  const unknown = policies?.find((name) => !known.includes(name));
  if (unknown !== undefined) throw new Error(`There is no policy "${unknown}". Choose from ${known.join(', ')}.`);

  const bills = new Map((policies ?? known).map((name) => [name, new Bill(catalog, model)]));
  const report: ReplayReport = { model, conversations: 0, requests: 0, outputCost: 0, policies: {} };
  const billed = new BilledRequests();
  for await (const { path, conversation } of recordings) {
    const repeated = billed.repeatedIn(conversation);
    const requests = conversation.events
      .filter((event) => event.type === 'request')
      .filter((each) => !repeated.has(each));
    const agentRequests = requests.filter(({ purpose }) => purpose === 'agent');
    if (agentRequests.length === 0) continue;
    report.conversations++;
    report.requests += agentRequests.length;
    for (const { usage } of agentRequests)
      report.outputCost += (usage.output * catalog.prices(model, promptSize(usage))!.output) / 1e6;

    const script = scriptOf(conversation, model, path, repeated);
    for (const [name, bill] of bills) {
      const peer = peers[name];
      const product = products[name];
      if (peer) await play(script, bill, (run) => new Peer(peer, run), pause);
      else if (product) await play(script, bill, (run) => new Product(product, run, catalog, renewal), pause);
      else billAsRecorded(requests, script, bill);
    }
  }
  for (const [name, bill] of bills) report.policies[name] = { ...bill.result, cuts: products[name] && bill.cuts };
  return report;
}

function billAsRecorded(requests: RequestEvent[], { compactions, work }: Script, bill: Bill): void {
  for (const { purpose, usage } of requests) {
    // No policy changes what a subagent does, so none is billed for it.
    if (purpose !== 'subagent') bill.charge(purpose, purpose === 'agent' ? { ...usage, output: 0 } : usage);
    if (purpose === 'agent') bill.countRequest(promptSize(usage));
  }
  for (const turn of compactions) bill.countSquash(work.blockerAt(turn) !== undefined);
}
