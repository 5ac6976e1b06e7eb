import { expect, test } from 'vitest';
import { showReplay } from '../../src/host/replaying';
import { Harness } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

const recorded = () => new TranscriptBuilder().user('Explain.').read('a.ts', 'let a;').answer('It declares a.').write();
const toTheEnd = { signal: new AbortController().signal, onFile: () => undefined };

test('a replay shows the figures of the files that can be read, with the mode that they assume', async () => {
  const h = await Harness.start({ settings: { advisorMode: 'manual' } });
  await showReplay(h.host, [recorded(), `${h.root}/missing.jsonl`], toTheEnd);
  expect(h.state.replay).toMatchObject({ conversations: 1, requests: 2, advisorMode: 'manual' });
});

test.each([1, 2])('cancelled at file %i of 2, it says so and shows no figures, old or new', async (stopAt) => {
  const h = await Harness.start();
  const paths = [recorded(), recorded()];
  await showReplay(h.host, paths, toTheEnd);
  const stop = new AbortController();
  let begun = 0;
  const onFile = () => {
    if (++begun === stopAt) stop.abort();
  };
  await showReplay(h.host, paths, { signal: stop.signal, onFile });
  expect(begun).toBe(stopAt);
  expect(h.state).toMatchObject({ replay: null, notice: { text: expect.stringContaining('cancelled') } });
});

test('with no request to price, it says so in place of a panel of zeros', async () => {
  const h = await Harness.start();
  await showReplay(h.host, [new TranscriptBuilder().user('Explain.').write()], toTheEnd);
  expect(h.state).toMatchObject({ replay: null, notice: { text: expect.stringContaining('nothing to replay') } });
});
