// Recorded conversations joined end to end into one of 10,000 turns: does the context level off, and how long does a replay take?

import { expectConclusion } from '../src/compaction/expected-size';
import type { Conversation } from '../src/conversation/conversation';
import { inOneGo } from '../src/conversation/long-work';
import { squashesOf } from '../src/conversation/history';
import { Catalog } from '../src/models/catalog';
import { play } from '../src/replay/play';
import { Bill } from '../src/replay/policy-bill';
import { Product, PRODUCT_POLICIES } from '../src/replay/product';
import { replay, REPLAY_MODEL } from '../src/replay/replay';
import { scriptOf } from '../src/replay/script';
import { prepare, unlessRefused } from '../src/rewrite/prepare';
import { Transcript } from '../src/transcripts/transcript';
import { corpusFiles } from '../test/support/corpus';
import { joined } from '../test/support/joined';

const TURNS = 10_000;
const LOOKS = 10;
const catalog = new Catalog();

/** Automatic mode's context along the way, with what merging all its conclusions is forecast to leave and does leave. */
async function course(conversation: Conversation): Promise<void> {
  const rows: Record<string, number>[] = [];
  let product!: Product;
  let sizes: number[] = [];
  const look = async (): Promise<void> => {
    const { engine } = product;
    const { turns, conclusions, contextTokens } = engine.conversation;
    sizes.push(contextTokens);
    if (turns.length < ((rows.length + 1) * (TURNS - LOOKS)) / LOOKS || conclusions.length === 0) return;
    const range = { from: 1, to: conclusions.at(-1)!.to };
    const { event } = unlessRefused(inOneGo(prepare(engine, [{ type: 'squash', ...range, author: 'digest' }])));
    rows.push({
      turns: turns.length,
      meanContext: Math.round(sizes.reduce((sum, size) => sum + size) / sizes.length),
      conclusions: conclusions.length,
      theirTokens: conclusions.reduce((sum, { tokens }) => sum + tokens, 0),
      mergeForecast: expectConclusion(engine.conversation, range).tokens,
      mergeLeaves: squashesOf(event)[0]!.tokens,
    });
    sizes = [];
  };
  await play(
    scriptOf(conversation, REPLAY_MODEL),
    new Bill(catalog, REPLAY_MODEL),
    (run) => (product = new Product(PRODUCT_POLICIES['squashline']!, run, catalog, 'stayWarm')),
    look,
  );
  console.table(rows);
}

async function compare(conversation: Conversation): Promise<void> {
  const started = process.cpuUsage();
  const { policies, requests } = await replay([{ path: 'joined', conversation }], { catalog });
  const seconds = process.cpuUsage(started).user / 1e6;
  console.log(`${conversation.turns.length} turns, ${requests} requests, ${seconds.toFixed(1)} s of CPU time`);
  const threshold = policies['threshold-100k']!.contextCost;
  const rows = Object.entries(policies).map(([name, { contextCost, meanContextTokens, squashes, rereads }]) => [
    name,
    {
      dollars: Math.round(contextCost),
      againstThreshold: Number((contextCost / threshold).toFixed(2)),
      meanContextTokens,
      squashes,
      rereads,
    },
  ]);
  console.table(Object.fromEntries(rows));
}

async function main(): Promise<void> {
  const named = process.argv.slice(2);
  const parts: Conversation[] = [];
  for (const path of named.length > 0 ? named : corpusFiles()) parts.push((await Transcript.open(path)).conversation);
  if (parts.length === 0) return console.log('This benchmark needs the recorded conversations in .cache/corpus.');
  const conversation = joined(parts, TURNS);
  await compare(conversation);
  await course(conversation);
}

void main();
