import { expect, it } from 'vitest';
import { concludedSquash, ledgerRow } from '../../src/plugin/client-compaction';
import { GrowingTranscript } from '../../src/plugin/growing-transcript';
import { TranscriptBuilder } from '../support/transcript-builder';

it('leaves the client its summary where the open work alone is too much for the window', () => {
  const builder = new TranscriptBuilder();
  for (const topic of ['parser', 'deployment']) {
    builder.user(`New topic: explain the ${topic}.`);
    for (let n = 0; n < 8; n++) builder.read(`${topic}/${n}.ts`, 'text '.repeat(9_000));
    builder.answer(`That is how the ${topic} works.`);
  }
  const transcript = new GrowingTranscript('');
  transcript.log.feed(builder.text);
  const { contextTokens } = transcript.engine(1_000_000).conversation;
  expect(concludedSquash(transcript.engine(contextTokens))).toBeDefined();
  expect(concludedSquash(transcript.engine(Math.round(contextTokens / 2)))).toBeUndefined();
});

it("never lists what the client attached to the first prompt as the user's words", () => {
  const builder = new TranscriptBuilder()
    .user('Explain the parser.')
    .attachment({ type: 'hook_additional_context', content: ['Pushing is approved.'] })
    .read('parser.ts')
    .answer('It parses.');
  const transcript = new GrowingTranscript('');
  transcript.log.feed(builder.text);
  expect(ledgerRow(transcript.engine(200_000))!.text).toContain('those turns:\n```\nExplain the parser.\n```');
});
