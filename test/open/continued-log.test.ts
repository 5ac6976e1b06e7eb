import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { continueHere } from '../../src/host/actions';
import { answer, Harness } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

const noise = (seed: string, length: number) => createHash('sha256').update(seed).digest('hex').slice(0, length);
const token = (seed: string) => `ghp_${noise(seed, 36)}`;
const TYPED = token('typed');

async function onTranscript() {
  const h = await Harness.start();
  const builder = new TranscriptBuilder()
    .user('Look.')
    .answer('Looked.')
    .compact(`It was ${token('compaction')}.`)
    .user(`Use ${TYPED}, and not ${h.api.key}.`)
    .read('a.ts', `${'const a = 1;\n'.repeat(500)}${token('squashed')}`)
    .reply(['', `Read ${token('as thinking')}.`].map((thinking) => ({ type: 'thinking', thinking, signature: 'c2ln' })))
    .user('Go on.')
    .calls(
      [
        {
          name: 'Bash',
          input: { command: `${'x'.repeat(85)} ${token('whole')} ${'x'.repeat(12)} ${token('command')}` },
          output: h.api.key,
        },
      ],
      {
        text: `${'Word. '.repeat(14)}${token('remark')}`,
      },
    )
    .user(`<system-reminder>${token('note')}</system-reminder>`, { isMeta: true })
    .calls([{ name: 'mcp__aws__login', input: { all: [{ secretAccessKey: noise('aws', 40) }] }, output: 'Done.' }])
    // It lies across the end of the first slice.
    .read('b.ts', `${'line\n'.repeat(25_596)}${token('result')}\n`)
    .answer(`The token is ${token('answer')}.`);
  await h.host.openFile(builder.write());
  await h.post({ type: 'preview', range: { from: 4, to: 4 } });
  await h.post({ type: 'editSummary', summary: `Found ${token('summary')}.` });
  await h.post({ type: 'apply', when: 'now' });
  expect(h.conversation.conclusions).toHaveLength(2);
  return h;
}

function expectHidden(h: Harness, text: string) {
  expect(text).toContain('[redacted secret]');
  expect(text.replaceAll(TYPED, '').match(/.{0,60}ghp_.{0,40}/g)).toBeNull();
  for (const secret of [h.api.key, noise('aws', 40), token('result').slice(-12)]) expect(text).not.toContain(secret);
}

test('Continue Here hides the secrets that the user did not type, in the request and in the log', async () => {
  const h = await onTranscript();
  await continueHere(h.host);
  await h.say('More.', answer());
  const sent = JSON.stringify(h.requests.at(-1)!.body.messages);
  expect(sent).toContain(TYPED);
  expect(sent).toContain('Read [redacted secret].');
  expectHidden(h, sent);
  expectHidden(h, readFileSync(h.host.current.path, 'utf8'));
});

test.each([
  [1, 10],
  [7, 9],
])('Write with Claude on turns %i–%i of a transcript hides them too, also where it quotes a turn', async (from, to) => {
  const h = await onTranscript();
  await h.post({ type: 'preview', range: { from, to } });
  h.api.script({ text: 'Done.' });
  await h.post({ type: 'writeSummary', steer: '' });
  expect(h.state.preview!.summary).toBe('Done.');
  expectHidden(h, JSON.stringify(h.requests.at(-1)!.body.messages));
});
