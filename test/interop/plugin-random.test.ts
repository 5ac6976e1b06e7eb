// Seeded work in the real client, with changes from the editor in between. After each, the timeline is what is sent.

import { randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { beforeAll, expect, it, onTestFinished } from 'vitest';
import { engineOf } from '../../src/cli/opening';
import { textOf as wordsIn } from '../../src/conversation/blocks';
import type { Conversation } from '../../src/conversation/conversation';
import { inOneGo } from '../../src/conversation/long-work';
import { snapRange } from '../../src/conversation/range';
import { type Asked, askPlugin, readChecked } from '../../src/open/live/plugin-request';
import { basisOfRequest, Heartbeat, pluginFiles } from '../../src/plugin-protocol';
import { canCommit, prepare } from '../../src/rewrite/prepare';
import { Transcript } from '../../src/transcripts/transcript';
import { ClaudeCode } from './claude-code';
import { buildPlugin, Hosted, until } from './plugin-client';
import { expectTimeline } from './plugin-timeline';
import { call, read, say, textOf, thought } from './plugin-wire';

const PIXEL = 'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==';
const MARK = /(?:Prompt|Answer)\d+/g;
const Step = fc.noBias(
  fc.record({
    change: fc.constantFrom('squash', 'squash', 'squash', 'squash', 'undo', 'undo', 'restore', 'compact'),
    work: fc.constantFrom('none', 'read', 'parallel', 'image'),
    place: fc.nat(),
    length: fc.nat(7),
  }),
);
type Step = typeof Step extends fc.Arbitrary<infer Value> ? Value : never;

let plugin: string;
beforeAll(async () => void (plugin = await buildPlugin()));

function requestFor(transcript: Transcript, { change, place, length }: Step): Asked | undefined {
  const { conversation } = transcript;
  const basis = basisOfRequest(conversation);
  if (change === 'undo') return conversation.history.undo && { type: 'undo', basis };
  const ours = conversation.conclusions.filter(({ squash }) => squash.author !== 'client');
  const restored = change === 'restore' && ours[place % ours.length];
  if (restored) return { type: 'rewrite', basis, cuts: [{ type: 'restore', conclusion: restored.from }] };
  const { first } = conversation.context[place % conversation.context.length]!;
  const range = snapRange(conversation, { from: first, to: Math.min(first + length, conversation.turns.length) });
  const wish = range && ({ type: 'squash', ...range, author: 'user', summary: 'Looked.' } as const);
  const prepared = wish && inOneGo(prepare(engineOf(transcript), [wish]));
  return prepared && canCommit(prepared) ? { type: 'rewrite', basis, cuts: prepared.event.cuts } : undefined;
}

function marksIn({ context }: Conversation) {
  const texts = context.map((segment) => {
    if (segment.kind === 'turn') return wordsIn(segment.turn.event.body.content);
    const { prompts, summary, ledger } = segment.conclusion.squash.body;
    return [wordsIn(prompts), summary, ledger].join(' ');
  });
  return texts.join(' ').match(MARK)!;
}

it.each([1, 3])('keeps in step with the client, with seed %i', async (seed) => {
  const client = await ClaudeCode.start();
  const id = randomUUID();
  const path = client.transcriptPath(id);
  const files = pluginFiles(path);
  const host = new Hosted(client, '--plugin-dir', plugin, '--session-id', id);
  onTestFinished(() => host.close().then(() => client.stop()));

  let n = 0;
  async function work(kind: Step['work']) {
    const image = join(client.project, `${++n}.png`);
    writeFileSync(image, PIXEL, 'base64');
    const beside = { parallel: [read(client, `b${n}`)], image: [call('Read', { file_path: image })], read: [] };
    if (kind !== 'none') client.script.push([thought(), read(client, `a${n}`), ...beside[kind]]);
    client.script.push([thought(), say(`Answer${n}`)]);
    await host.send(`Prompt${n}`, /Answer/);
    await until(async () => marksIn((await Transcript.open(path)).conversation).includes(`Answer${n}`));
  }

  for (const kind of ['read', 'parallel', 'image', 'none', 'read'] as const) await work(kind);
  await until(() => readChecked(files.heartbeat, Heartbeat));
  const link = { files, heartbeat: await readChecked(files.heartbeat, Heartbeat) };
  for (const step of fc.sample(Step, { seed, numRuns: 20 })) {
    const asked = step.change === 'compact' ? undefined : requestFor(await Transcript.open(path), step);
    if (asked) expect(await askPlugin(link, asked, new AbortController().signal)).toEqual({ state: 'applied' });
    if (step.change === 'compact') {
      client.script.push([say('<summary>What the client kept.</summary>')]);
      const { length } = client.requests;
      await host.send('/compact', /^/);
      await until(() => client.requests.length > length);
    }
    await work(step.work);
    const last = client.requests.at(-1)!;
    const listed = marksIn(await expectTimeline(path, last)).slice(0, -1);
    expect(textOf(last).match(MARK)!.toSorted()).toEqual(listed.toSorted());
  }
});
