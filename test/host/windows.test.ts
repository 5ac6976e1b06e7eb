// Several conversations in one window, and one conversation in several.

import { existsSync, rmSync, utimesSync, writeFileSync } from 'node:fs';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Host } from '../../src/host/host';
import { offerRetry, retry } from '../../src/host/send';
import { stateOf } from '../../src/host/sidebar/state';
import { pinTurn } from '../../src/open/changes';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';

async function asking() {
  const h = await Harness.start();
  h.decide = undefined;
  const running = h.say('First.', call('bash', { command: 'touch made' }));
  return { h, running, question: await h.question(), path: h.host.current.path };
}

describe('a conversation that the user leaves', () => {
  test('goes on off screen, is listed, and comes back as it is', async () => {
    const { h, running, question, path } = await asking();
    await h.host.showNone();
    await h.say('Second.', answer('Two.'));
    expect(h.state).toMatchObject({
      header: { title: 'Second.' },
      offScreen: [{ path, title: 'First.', state: 'asking' }],
    });

    h.api.script(answer('One.'));
    question.answer({ allow: true });
    await running;
    expect(existsSync(join(h.workspace, 'made'))).toBe(true);
    expect(h.state.offScreen).toMatchObject([{ state: 'done' }]);
    await h.post({ type: 'showConversation', path });
    expect([h.conversation.turns.at(-1)!.event.title, h.state.offScreen]).toEqual(['One.', []]);
  });

  test('keeps its failure to itself until it is shown', async () => {
    const { h, running, question, path } = await asking();
    await h.host.openSample();
    h.api.script({ fault: 'billing' });
    question.answer({ allow: true });
    await running;
    expect(h.state).toMatchObject({ notice: null, offScreen: [{ state: 'failed' }] });
    await h.host.openFile(path);
    expect(h.state.notice).toMatchObject({ level: 'error', actions: [{ command: 'retry' }] });
  });

  test.each(['deleted', 'closed with its window'])('stops when it is %s', async (how) => {
    const { h, running, path } = await asking();
    await h.host.showNone();
    await (how === 'deleted' ? h.host.remove(path) : h.host.close());
    await running;
    expect([h.host.all, existsSync(path), existsSync(`${path}.running`)]).toEqual([[], how !== 'deleted', false]);
  });
});

test('a conversation that was deleted elsewhere hands the message back, and offers a new one', async () => {
  const h = await Harness.start();
  await h.say('First.', answer('One.'));
  rmSync(h.host.current.path);
  await h.say('Second.');
  expect(h.state.notice).toMatchObject({ level: 'error', actions: [{ command: 'newConversation' }] });
  expect(h.state.queued).toEqual([]);
});

test('a message sent while another conversation is opening is handed back', async () => {
  const h = await Harness.start();
  await h.say('First.');
  const { path } = h.host.current;
  await h.host.showNone();
  await h.say('Second.');
  await Promise.all([h.host.openFile(path), h.say('For the second.')]);
  expect(h.requests).toHaveLength(2);
  expect(h.posted).toContainEqual({ type: 'handBack', text: 'For the second.', images: [] });
});

describe('a second window', () => {
  async function second(h: Harness, path: string) {
    const host = new Host(h.host.services, join(h.root, 'storage'));
    onTestFinished(() => host.close());
    await host.openFile(path);
    return host;
  }

  test('says when work starts in the first', async () => {
    const h = await Harness.start();
    await h.say('First.', answer('One.'));
    const other = await second(h, h.host.current.path);
    const release = h.host.current.log.hold();
    await expect.poll(() => stateOf(other).notice?.text, { timeout: 30_000 }).toContain('another window');
    release();
  });

  test('offers no Retry for work that is under way, cannot disturb it, and shows it once it is done', async () => {
    const { h, running, question, path } = await asking();
    const other = await second(h, path);
    offerRetry(other, 'Unanswered.');
    expect(stateOf(other).notice).toMatchObject({ text: expect.stringContaining('another window'), actions: [] });
    await retry(other);
    await expect(pinTurn(other.current, 1)).rejects.toThrow('another window');
    await expect(other.remove(path)).rejects.toThrow('another window');
    expect(other.shown.path).toBe(path);

    question.answer({ allow: true });
    await running;
    expect(h.conversation.turn(2)).toMatchObject({ results: [{ outcome: 'ok' }] });
    await expect.poll(() => other.current.conversation.turns.length, { timeout: 30_000 }).toBe(3);
    expect(stateOf(other).notice).toBeNull();
  });

  test("does not take the first one's typed summary", async () => {
    const h = await Harness.start({ files: largeFiles(3) });
    await h.say('Read.', ...readParts(1, 2, 3), answer());
    const other = await second(h, h.host.current.path);
    await h.post({ type: 'preview', range: { from: 2, to: 3 } });
    await h.post({ type: 'editSummary', summary: 'Mine.' });
    await other.current.previewer.show({ from: 3, to: 4 });
    other.current.previewer.cancel();
    await pinTurn(other.current, 5);
    await expect.poll(() => h.state.pins, { timeout: 30_000 }).toHaveLength(1);
    expect(h.state.preview).toMatchObject({ from: 2, summary: 'Mine.' });
  });

  test('hands back a message to a conversation that the first has deleted', async () => {
    const h = await Harness.start();
    await h.say('Hello.');
    await (await second(h, h.host.current.path)).remove(h.host.current.path);
    await h.say('Still there?');
    expect(h.posted).toContainEqual({ type: 'handBack', text: 'Still there?', images: [] });
    expect(h.state).toMatchObject({ queued: [], notice: { text: expect.stringContaining('moved or deleted') } });
  });

  test.each([
    ['has died', 2 ** 22 + 1, 0],
    ['has frozen', process.pid, 60],
  ])('is not kept out by one that %s', async (_name, pid, seconds) => {
    const h = await Harness.start();
    await h.say('Hello.');
    const lease = `${h.host.current.path}.running`;
    writeFileSync(lease, `${pid} ${hostname()} other`);
    utimesSync(lease, new Date(), new Date(Date.now() - seconds * 1_000));
    await h.say('Again.');
    await vi.waitUntil(() => !existsSync(lease));
    expect(h.conversation.turns).toHaveLength(4);
  });
});
