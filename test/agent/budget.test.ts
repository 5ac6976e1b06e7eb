import { symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { SeenFiles } from '../../src/agent/tools/files/seen';
import { filesOf } from '../../src/compaction/ledger/file-facts';
import { textOf } from '../../src/conversation/blocks';
import type { ReplyTurn } from '../../src/conversation/turn';
import { answer, Harness, largeFiles, readParts } from '../support/harness';

const range = (count: number) => Array.from({ length: count }, (_, index) => index + 1);
const reads = (paths: string[]) => ({ calls: paths.map((path) => ({ name: 'read', input: { path } })) });
const parts = (count: number) => range(count).map((n) => `src/part${n}.ts`);
const gif = (bytes: number) => Buffer.concat([Buffer.from('GIF89a\x10\0\x10\0\0\0\0;', 'latin1'), Buffer.alloc(bytes)]);
const image = (bytes: number) =>
  ({
    type: 'image',
    source: { type: 'base64', media_type: 'image/gif', data: gif(bytes).toString('base64') },
  }) as const;
const lastResults = (h: Harness) => (h.conversation.turns.at(-2) as ReplyTurn).results;
const outcomes = (h: Harness) => lastResults(h).map(({ outcome }) => outcome);
const handedBack = (h: Harness) => h.posted.findLast((message) => message.type === 'handBack');

describe("one turn's results", () => {
  test('reach the model, which is told of the rest; those count as neither seen nor read', async () => {
    const h = await Harness.start({ files: largeFiles(9, 1_250), api: { window: 200_000 } });
    await h.say('Read them all.', reads(parts(9)), answer());
    const shown = outcomes(h).indexOf('failed');
    expect(shown).toBeGreaterThan(1);
    expect(outcomes(h).slice(shown)).not.toContain('ok');
    expect(h.conversation.conclusions).toEqual([]);
    expect(h.lastSent).toMatch(/part1Value1000[^]*Held back: it is about \d+k tokens.*offset and limit/);
    expect(parts(9).filter((path) => h.conversation.reader(SeenFiles).hashOf(path))).toEqual(parts(shown));
    expect(filesOf(h.conversation.turns, h.workspace).map(({ path }) => path)).toEqual(parts(shown));
  });

  test('in a context that is nearly full, get the room that a squash of earlier turns will make', async () => {
    const h = await Harness.start({ files: largeFiles(20, 400), api: { window: 200_000 } });
    await h.say('Read on.', answer());
    for (let n = 1; h.conversation.contextTokens < 160_000; n++)
      await h.say('Next.', ...readParts((n % 10) + 11), answer());
    await h.say('Read these.', reads(parts(9)), answer('A summary.'), answer());
    const { results } = h.conversation.turns.findLast(
      (turn) => turn.kind === 'reply' && turn.results.length > 0,
    ) as ReplyTurn;
    const shown = results.findIndex(({ outcome }) => outcome !== 'ok');
    expect(shown).toBeGreaterThan(2);
    expect(h.conversation.conclusions).not.toEqual([]);
    expect(h.lastSent).toMatch(new RegExp(`part${shown}Value200 = [^]*Held back`));
  });

  test('commands that ran keep their outcome, and their output is cut and kept for recall', async () => {
    const h = await Harness.start({ files: largeFiles(1, 450), api: { window: 60_000 } });
    const calls = range(10).map(() => ({ name: 'bash', input: { command: 'cat src/part1.ts' } }));
    await h.say('Print it.', { calls }, answer());
    const { body } = lastResults(h).at(-1)!;
    expect([new Set(outcomes(h)), h.conversation.conclusions]).toEqual([new Set(['ok']), []]);
    expect(textOf(body.content)).toContain('recall');
    expect(body.whole).toContain('part1Value200');
  });

  test('keep a request under 32 MB, with the images of earlier turns counted', async () => {
    const h = await Harness.start();
    const paths = range(8).map((n) => `${n}.gif`);
    for (const path of paths) writeFileSync(join(h.workspace, path), gif(3_500_000));
    await h.say('Look.', reads(paths.slice(0, 3)), reads(paths.slice(3)), answer());
    expect(outcomes(h)).toEqual(['ok', 'ok', 'ok', 'failed', 'failed']);
    expect(h.lastSent.length).toBeLessThan(32_000_000);
    expect([h.lastSent.includes('Held back: it takes 4.7 MB'), h.conversation.conclusions]).toEqual([true, []]);
  });

  test('hold no more than 20 images, whatever they are named', async () => {
    const h = await Harness.start();
    writeFileSync(join(h.workspace, 'a.gif'), gif(0));
    symlinkSync('a.gif', join(h.workspace, 'latest'));
    await h.say('Look.', reads(range(25).map(() => 'latest')), answer());
    expect(outcomes(h).filter((outcome) => outcome === 'ok')).toHaveLength(20);
    expect(h.lastSent).toContain('20 images');
  });
});

describe('a prompt that cannot fit is handed back, and nothing changes', () => {
  const mentions = parts(14).map((path) => `@${path}`);

  test.each([
    ['its attachments', mentions.join(' '), 0, /With its attachments.*the limit is 140k/],
    ['its images', 'Look.', 8, /takes 37.3 MB.*fewer or smaller images/],
  ])('for %s', async (_why, text, images, message) => {
    const h = await Harness.start({ files: largeFiles(14, 1_250), api: { window: 200_000 } });
    await h.say('Explain it.', ...readParts(1), answer());
    const [events, requests] = [h.conversation.events.length, h.requests.length];
    await h.post({ type: 'send', text, images: range(images).map(() => image(3_500_000)) });
    expect(h.state.notice!.text).toMatch(message);
    expect([h.conversation.events.length, h.requests.length, handedBack(h)!.text]).toEqual([events, requests, text]);
  });

  test('for the images that the context already holds', async () => {
    const h = await Harness.start();
    const images = range(4).map(() => image(3_500_000));
    h.api.script(answer());
    await h.post({ type: 'send', text: 'These.', images });
    await h.post({ type: 'send', text: 'And these.', images });
    expect(h.state.notice!.text).toMatch(/room for 11.3 MB more. Squash the turns/);
    expect(h.conversation.turns).toHaveLength(2);
  });

  test('for an earlier prompt that has no answer yet', async () => {
    const h = await Harness.start({ files: largeFiles(14, 1_250), api: { window: 200_000 } });
    h.key = undefined;
    for (let n = 0; n < 3; n++) await h.say(mentions.slice(0, 3).join(' '));
    expect(h.state.notice!.text).toContain('still waits for an answer');
  });
});
