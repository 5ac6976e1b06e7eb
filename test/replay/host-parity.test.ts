// One script, run by the real host against the stand-in and by the replay. They must cut alike, and pay alike.

import { expect, test } from 'vitest';
import type { Conversation } from '../../src/conversation/conversation';
import { squashesOf } from '../../src/conversation/history';
import { rangeTokens } from '../../src/conversation/range';
import { Catalog } from '../../src/models/catalog';
import { play } from '../../src/replay/play';
import { Bill } from '../../src/replay/policy-bill';
import { Product } from '../../src/replay/product';
import { modelledSummaryTokens, scriptOf, SYSTEM_TOKENS } from '../../src/replay/script';
import type { Reply } from '../support/api/stand-in';
import { Harness, largeFiles } from '../support/harness';

const MINUTE = 60_000;
const MODEL = 'claude-opus-5-6';
/** The files that each task reads, and the minutes of silence after it. */
const TASKS = [
  [[1, 2, 3, 4], 90],
  [[5, 6, 7], 12],
  [[8, 9, 10, 11], 2],
  [[12, 13, 14], 20],
  [[15, 16, 17], 0],
] as const;

/** So that the system prompt and tools are the size that the replay assumes. */
async function paddedRules() {
  const h = await Harness.start({ settings: { model: MODEL }, files: { 'AGENTS.md': 'Be brief.' } });
  await h.say('Hi.');
  const { usage } = h.requests[0]!;
  return 'Be brief. '.repeat((SYSTEM_TOKENS - usage!.input_tokens - usage!.cache_creation_input_tokens) / 4);
}

async function hostRun(settings) {
  const files = { ...largeFiles(17, 600), 'AGENTS.md': await paddedRules() };
  const h = await Harness.start({
    files,
    settings: { model: MODEL, spendLimit: 100, ...settings },
    api: { renewal: 'stayWarm' },
  });
  const replies: Reply[] = [];
  h.api.respond(({ body }) => {
    const [, from, to] =
      /in place of [^]*?turns (\d+)–(\d+)/.exec(body.messages.at(-1).content.at(-1).text ?? '') ?? [];
    if (!from) return replies.shift()!;
    const tokens = modelledSummaryTokens(rangeTokens(h.conversation, { from: Number(from), to: Number(to) }));
    return { text: 'ab '.repeat(tokens / 1.2) };
  });
  for (const [parts, minutes] of TASKS) {
    replies.push(...parts.map((n) => ({ calls: [{ name: 'read', input: { path: `src/part${n}.ts` } }] })), {
      text: 'They compute.',
    });
    await h.say('What do the next ones do?');
    await h.wait(minutes * MINUTE);
  }
  expect([h.api.rejected, h.state.notice]).toEqual([[], null]);
  return h.conversation;
}

function account(conversation: Conversation) {
  const cuts: string[] = [];
  const requests: string[] = [];
  let [turns, dollars] = [0, 0];
  for (const event of conversation.events) {
    if (event.type === 'prompt' || event.type === 'reply') turns++;
    if (event.type === 'rewrite') cuts.push(...squashesOf(event).map(({ from, to }) => `${from}–${to} at ${turns}`));
    if (event.type !== 'request') continue;
    requests.push(event.purpose);
    dollars += new Catalog().dollars(MODEL, {
      ...event.usage,
      output: event.purpose === 'agent' ? 0 : event.usage.output,
    })!;
  }
  return { cuts, requests, dollars };
}

test.each([
  ['automatic', true],
  ['automatic', false],
  ['manual', true],
  ['manual', false],
] as const)('in %s mode with upkeep %s', async (advisorMode, keepWarm) => {
  const live = account(await hostRun({ advisorMode, keepWarm }));
  const script = scriptOf(await hostRun({ advisorMode: 'manual' }), MODEL);
  const catalog = new Catalog();
  const bill = new Bill(catalog, MODEL);
  let product!: Product;
  const rules = { atRequests: advisorMode, inPauses: advisorMode, keepWarm };
  await play(script, bill, (run) => (product = new Product(rules, run, catalog, 'stayWarm')));
  const replayed = account(product.engine.conversation);

  expect(live.cuts.length > 0).toBe(advisorMode === 'automatic');
  expect(live.requests.includes('keepWarm')).toBe(keepWarm);
  expect({ ...replayed, dollars: 0 }).toEqual({ ...live, dollars: 0 });
  // The stand-in counts a conclusion's tokens in its own way.
  expect(Math.abs(bill.result.contextCost / live.dollars - 1)).toBeLessThan(0.03);
});
