import { expect, test } from 'vitest';
import { undoOrRedo } from '../../src/open/changes';
import { answer, Harness } from '../support/harness';

async function squash(h: Harness, from: number, to: number) {
  await h.post({ type: 'preview', range: { from, to } });
  await h.post({ type: 'apply', when: 'now' });
}

async function onSample() {
  const h = await Harness.start();
  await h.host.openSample();
  return h;
}

test.each(['/clear Something else.', 'Something else.', '/handoff'])(
  '"%s" on the sample leaves a way back to it as it was',
  async (text) => {
    const h = await onSample();
    await squash(h, 2, 12);
    await h.say(text, answer());
    if (text === '/handoff') await h.post({ type: 'apply', when: 'now' });
    expect(h.state.header!.source).toBe('agent');
    expect(h.state.notice!.actions.at(-1)!.label).toBe('Back');
    await h.host.goBack();
    if (text.startsWith('/clear')) undoOrRedo(h.host.current, 'undo');
    expect(h.conversation.conclusions).toMatchObject([{ from: 2, to: 12 }]);

    await h.host.showNone();
    await h.host.openFile(h.host.samplePath);
    expect(h.state).toMatchObject({ header: { source: 'sample' }, conclusions: [{ from: 2, to: 12 }] });
  },
);

test('the first drop of the countdown is explained', async () => {
  const h = await onSample();
  const before = h.state.header!.cache.expiresAt!;
  await squash(h, 60, 67);
  expect(h.state.header!.cache.expiresAt).toBeLessThan(before);
  expect(h.state.notice!.text).toMatch(/^The countdown dropped because/);
  await squash(h, 55, 57);
  expect(h.state.notice).toBeNull();
});

test('a cache that was cold already needs no explanation', async () => {
  const h = await onSample();
  await h.wait(10 * 60_000);
  await squash(h, 60, 67);
  expect(h.state.notice).toBeNull();
});
