import { describe, expect, test, vi } from 'vitest';
import { continueHere, fork } from '../../src/host/actions';
import { editPrompt, offerRetry } from '../../src/host/send';
import { undoOrRedo } from '../../src/open/changes';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

const IMAGE = {
  type: 'image',
  source: {
    type: 'base64',
    media_type: 'image/gif',
    data: Buffer.from('GIF89a\x10\0\x10\0\0\0\0;', 'latin1').toString('base64'),
  },
} as const;
const handedBack = (h: Harness) => h.posted.findLast((message) => message.type === 'handBack');

async function explored(options: Parameters<typeof Harness.start>[0] = {}) {
  const h = await Harness.start({ files: largeFiles(6), ...options });
  await h.say('Explain the parts.', ...readParts(1, 2, 3), answer('They compute values.'));
  return h;
}

describe('a message is never lost, and never blocks the next', () => {
  test.each(['badRequest', 'refusal'] as const)(
    'after a %s, the prompt can be taken back with its image',
    async (fault) => {
      const h = await explored();
      h.api.script({ fault });
      await h.post({ type: 'send', text: 'The bad one.', images: [IMAGE] });
      expect(h.state.notice!.actions.map(({ command }) => command)).toEqual(['retry', 'editPrompt']);
      editPrompt(h.host);
      expect(handedBack(h)).toMatchObject({ text: 'The bad one.', images: [IMAGE] });
      await h.say('/pin Keep this');
      await h.say('The good one.');
      expect(h.lastSent).not.toContain('The bad one.');
      expect(h.lastSent).toContain('Keep this');
      expect(h.api.rejected).toEqual([]);
    },
  );

  test('a prompt larger than the window is refused before anything is squashed for it', async () => {
    const h = await explored({ api: { window: 60_000 } });
    await h.say('word '.repeat(100_000));
    expect(h.state).toMatchObject({ conclusions: [], notice: { text: expect.stringContaining('the limit is 42k') } });
    expect(handedBack(h)!.text).toHaveLength(500_000);
  });

  test('images past the limit of a request are handed back', async () => {
    const h = await Harness.start();
    await h.post({ type: 'send', text: 'These.', images: Array.from({ length: 19 }, () => IMAGE) });
    await h.post({ type: 'send', text: 'And these.', images: [IMAGE, IMAGE] });
    expect(h.state.notice!.text).toContain('room for 1 more image.');
    expect(handedBack(h)!.images).toHaveLength(2);
  });

  test('a handoff that is not there is an error, and one that is long is attached whole', async () => {
    const missing = await Harness.start();
    await missing.say('> HANDOFF.md');
    expect([missing.state.notice!.text, missing.state.queued]).toEqual([expect.stringContaining('no HANDOFF.md'), []]);
    const long = await Harness.start({ files: { 'HANDOFF.md': `${'A step.\n'.repeat(12_000)}The last pin.` } });
    await long.say('> HANDOFF.md');
    expect(long.lastSent).toContain('The last pin.');
  });

  test.each(['stop', 'reload'])('a queued message survives a %s', async (how) => {
    const h = await Harness.start();
    h.decide = undefined;
    void h.say('Go.', call('bash', { command: 'touch ran' }));
    await h.question();
    await h.say('And then this.');
    await (how === 'stop' ? h.host.stop() : h.restart());
    expect(how === 'stop' ? handedBack(h)!.text : h.conversation.turns.at(-1)!.event.title).toBe('And then this.');
  });

  test('two first messages at once make one conversation', async () => {
    const h = await Harness.start();
    await Promise.all([h.say('One.'), h.say('Two.')]);
    expect(await h.host.library.list()).toHaveLength(1);
    expect(h.lastSent).toMatch(/One\..*Two\./);
  });

  test('opening the running conversation again leaves it running', async () => {
    const h = await Harness.start();
    h.decide = undefined;
    void h.say('Go.', call('bash', { command: 'touch ran' }));
    await h.question();
    await h.host.openFile(h.host.current.path);
    expect(h.state.activity.state).toBe('asking');
  });

  test('text after /clear is the first prompt of the fresh context', async () => {
    const h = await explored();
    await h.say('/clear Something else.');
    expect(h.requests.at(-1)!.body.messages).toMatchObject([{ content: [{ text: 'Something else.' }, {}] }]);
  });
});

describe('a pinned note reaches the model and stays', () => {
  test('when pinned while a reply streams, and the agent then squashes', async () => {
    const h = await Harness.start({ files: largeFiles(2) });
    const first = () => {
      void h.say('/pin Never touch legacy/');
      return readParts(1)[0]!;
    };
    await h.say('Go.', first, ...readParts(2), call('compact_scope', { summary: 'Read.', discard_from: 2 }), answer());
    expect(h.state.conclusions).toHaveLength(1);
    expect(h.lastSent).toContain('Never touch legacy/');
  });

  test('when pinned after /compact, across a reload', async () => {
    const h = await explored();
    await h.squash({ from: 1, to: 5 });
    await h.say('/pin Never touch legacy/');
    await h.restart();
    offerRetry(h.host, 'Unanswered.');
    expect(h.state.notice).toBeNull();
    await h.say('Go on.');
    expect(h.lastSent.match(/Never touch legacy/g)).toHaveLength(1);
    expect(h.api.rejected).toEqual([]);
  });
});

test("a suggestion's Clear keeps the task that came after it, and ends what was queued before", async () => {
  const h = await explored();
  await h.post({ type: 'preview', range: { from: 2, to: 3 } });
  await h.post({ type: 'apply', when: 'cold' });
  await h.say('Now the logo.');
  await h.post({ type: 'clear', through: 5 });
  await h.say('Go on.');
  expect(h.requests.at(-1)!.body.messages[0].content[0].text).toBe('Now the logo.');
  expect([h.state.proposals, h.api.rejected]).toEqual([[], []]);
});

test('an undo that waits for the turn never takes back another squash', async () => {
  const h = await explored();
  await h.squash({ from: 2, to: 4 });
  await h.say('More.', ...readParts(4, 5), () => {
    undoOrRedo(h.host.current, 'undo');
    return call('compact_scope', { summary: 'Read.', discard_from: 7 });
  });
  expect(h.state.conclusions).toHaveLength(2);
  expect(h.state.notice!.text).toContain('The context changed first');
});

test('a fork from the last turn keeps the squashes made since', async () => {
  const h = await explored();
  await h.squash({ from: 2, to: 4 });
  await fork(h.host, 5);
  expect(h.state.conclusions).toHaveLength(1);
});

describe('spending', () => {
  test('the limit holds for a model with no known price', async () => {
    const h = await Harness.start({ files: largeFiles(6), settings: { spendLimit: 0.05 } });
    const dollars = h.catalog.dollars.bind(h.catalog);
    h.catalog.dollars = (model, usage) => (model === h.settings.model ? undefined : dollars(model, usage));
    h.decide = () => ({ allow: false });
    await h.say('Go.', ...readParts(1, 2, 3, 4, 5, 6));
    expect(h.state.notice!.text).toContain('Paused after spending');
  });

  test('a stopped reply is billed for what was received', async () => {
    const h = await Harness.start();
    void h.say('Talk.', { text: 'word '.repeat(2_000), fault: 'stall' });
    await vi.waitUntil(() => (h.host.shown?.streams.get('reply')?.length ?? 0) === 10_000, 30_000);
    await h.host.stop();
    expect(h.conversation.events.find((event) => event.type === 'request')!.usage.output).toBeGreaterThan(1_500);
  });
});

test.each([
  ['<command-name>/exit</command-name>', false],
  ['And the tests?', true],
])('after Continue Here on a transcript that ends in %s, Retry is offered: %s', async (last, isOffered) => {
  const h = await Harness.start();
  await h.host.openFile(new TranscriptBuilder().user('Why?').answer('So.').user(last).write());
  await continueHere(h.host);
  offerRetry(h.host, 'Unanswered.');
  expect(h.state.notice?.text === 'Unanswered.').toBe(isOffered);
});
