import { join } from 'node:path';
import { runInNewContext } from 'node:vm';
import { build } from 'esbuild';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { FedLog } from '../../src/transcripts/folding/fed-log';
import { Transcript } from '../../src/transcripts/transcript';
import { TranscriptBuilder } from '../support/transcript-builder';
import { transcripts } from './arbitraries';

it('gives the events that opening the file gives, wherever the pieces end', async () => {
  const property = fc.asyncProperty(transcripts, fc.integer({ min: 50, max: 3_000 }), async (builder, piece) => {
    const { text } = builder;
    const log = new FedLog('');
    for (let offset = 0; offset < text.length; offset += piece) {
      log.feed(text.slice(offset, offset + piece));
      const before = log.conversation;
      expect(log.catchUp()).toBe(log.conversation !== before);
    }
    const { conversation } = await Transcript.open(builder.write());
    expect(log.conversation.events).toEqual(conversation.events);
    expect(log.lastPrompt).toBe(conversation.turns.findLast(({ kind }) => kind === 'prompt')?.n ?? 0);
    for (const turn of conversation.turns)
      for (const { id } of turn.kind === 'reply' ? turn.event.calls : []) expect(log.turnOfCall(id)).toBe(turn.n);
  });
  await fc.assert(property, { seed: 3, numRuns: 40 });
});

it('keeps what was appended when a reply gains a line', () => {
  const builder = new TranscriptBuilder().user('Why?').reply([
    { type: 'text', text: 'One.' },
    { type: 'text', text: 'Two.' },
  ]);
  const [prompt, first, second] = builder.text.split(/(?<=\n)/);
  const log = new FedLog('');
  log.feed(prompt! + first!);
  log.catchUp();
  log.append({ type: 'pin', at: 0, id: 1, turn: 1 });
  expect(log.hasLine(builder.tip!)).toBe(false);
  log.feed(second!);
  expect(log.turnOfLine(builder.tip!)).toBe(2);
  expect(log.catchUp()).toBe(true);
  expect([...log.conversation.pins.keys()]).toEqual([1]);
});

it('runs without Node', async () => {
  const { outputFiles } = await build({
    entryPoints: [join(import.meta.dirname, '../../src/transcripts/folding/fed-log.ts')],
    bundle: true,
    write: false,
    globalName: 'reader',
  });
  const image = { type: 'image', source: { type: 'base64', media_type: 'image/gif', data: 'R0lGODlhMAIYAQ==' } };
  const { text } = new TranscriptBuilder().user([image]).calls([{ name: 'Bash', input: { command: 'cat a.ts' } }]);
  const script = `${outputFiles[0]!.text}; const log = new reader.FedLog(''); log.feed(text); log.catchUp(); log.conversation.turns.length`;
  expect(runInNewContext(script, { text, TextDecoder, atob })).toBe(2);
});
