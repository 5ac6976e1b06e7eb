// One range has one size and one price, and the price is that of the moment.

import { expect, test, vi } from 'vitest';
import { retry } from '../../src/host/send';
import { answer, Harness, largeFiles, readParts } from '../support/harness';

const MINUTE = 60_000;

test('the suggestion, the selection and the preview give one range the same figures', async () => {
  const h = await Harness.start();
  await h.host.openSample();
  const { from, to } = h.state.advice!.suggestion!;
  const [quote, selection] = [await h.ask('quote', { from, to }), await h.ask('selection', { from, to })];
  await h.post({ type: 'preview', range: { from, to } });
  const { rangeTokens, conclusionTokens, forecast } = h.state.preview!;
  expect(quote).toEqual({ range: { from, to }, rangeTokens, conclusionTokens, forecast });
  expect(selection).toEqual(quote);

  await h.post({ type: 'editSummary', summary: 'Mine.' });
  const edited = h.state.preview!.conclusionTokens;
  await h.post({ type: 'cancelPreview' });
  expect(await h.ask('selection', { from, to })).toMatchObject({ conclusionTokens: edited });
});

test('an open preview is priced again when the entry at its cut dies, though the cache is still warm', async () => {
  const h = await Harness.start({ files: largeFiles(8, 500) });
  await h.say('Read.', ...readParts(1, 2, 3, 4, 5), answer());
  await h.wait(3 * MINUTE);
  await h.say('More.', ...readParts(6, 7), answer());
  await h.post({ type: 'preview', range: { from: 5, to: 6 } });
  const posted = () => h.posted.findLast((message) => message.type === 'state' && message.patch.preview)?.patch.preview;
  const before = (await vi.waitUntil(posted)).forecast.renewals.at(-1).dollars;
  await h.wait(3 * MINUTE);
  expect(h.host.current.cache.isWarm(h.clock.now())).toBe(true);
  await expect.poll(() => posted().forecast.renewals.at(-1).dollars).toBeGreaterThan(before * 1.5);
});

test.each(['live', 'the sample'])(
  'a handoff from %s is priced as the new conversation that it starts',
  async (source) => {
    const h = await Harness.start({ files: largeFiles(6) });
    await (source === 'live' ? h.say('Read.', ...readParts(1, 2, 3, 4, 5, 6), answer()) : h.host.openSample());
    await h.say('/handoff');
    const { dollars } = h.state.preview!.forecast.renewals.at(-1)!;
    await h.post({ type: 'apply', when: 'now' });
    await retry(h.host);
    const { usage, model } = h.conversation.events.find((event) => event.type === 'request')!;
    // The stand-in counts tokens in its own way.
    expect(Math.abs(dollars! / h.catalog.dollars(model, { ...usage, output: 0 })! - 1)).toBeLessThan(0.3);
  },
);

test('a summary is priced at the length that its instruction allows, with thinking', async () => {
  const h = await Harness.start({ files: largeFiles(3) });
  await h.say('Read.', ...readParts(1, 2, 3), answer());
  await h.post({ type: 'preview', range: { from: 2, to: 4 } });
  const { summarizerDollars } = h.state.preview!;
  h.api.script(({ body }) => {
    const words = Number(/at most (\d+) words/.exec(JSON.stringify(body.messages.at(-1)))![1]);
    return { thinking: 'Hm.', thinkingTokens: 500, text: 'value '.repeat(words) };
  });
  const { dollars } = h.state.header!;
  await h.post({ type: 'writeSummary', steer: '' });
  expect(Math.abs(summarizerDollars! / (h.state.header!.dollars! - dollars!) - 1)).toBeLessThan(0.1);
});
