import { beforeAll, expect, it, vi } from 'vitest';
import { wordsOf } from '../../src/compaction/text/passages';
import type { Client } from '../../src/plugin/client/claude-client';
import { GrowingTranscript } from '../../src/plugin/growing-transcript';
import { TranscriptBuilder } from '../support/transcript-builder';

// The client's engine has it, and our Node does not.
beforeAll(
  () => void Object.assign(Uint8Array, { fromBase64: (text: string) => new Uint8Array(Buffer.from(text, 'base64')) }),
);

const bytesOf = ({ entries }: TranscriptBuilder) =>
  Buffer.from(entries.map((entry) => `${JSON.stringify(entry)}\n`).join(''));

function following(bytes: Buffer) {
  const file = { bytes, read: 0 };
  const sleep = vi.fn(async () => {});
  const client = {
    sleep,
    exists: async () => true,
    async readBase64(_path, offset, length) {
      const piece = file.bytes.subarray(offset, offset + length);
      file.read += piece.length;
      return piece.toString('base64');
    },
  } satisfies Partial<Client> as unknown as Client;
  const transcript = new GrowingTranscript('/some.jsonl');
  const words = async () => (await transcript.read(client), transcript.engine(200_000).conversation.turns.map(wordsOf));
  return { file, client, transcript, words, sleep };
}

it('reads a line that is longer than a piece whole, and then only what is added', async () => {
  const long = '日本語🙂'.repeat(700_000);
  const builder = new TranscriptBuilder().user(long).answer('One.');
  const { file, words } = following(bytesOf(builder));
  expect((await words())[0] === long).toBe(true);
  Object.assign(file, { bytes: bytesOf(builder.user('Next.')), read: 0 });
  expect((await words()).slice(1)).toEqual(['One.', 'Next.']);
  expect(file.read).toBeLessThan(1_000);
});

it('gives the same turns wherever a write is cut', async () => {
  const bytes = bytesOf(new TranscriptBuilder().user('Größe 🙂').answer('Ja.'));
  const { file, words } = following(Buffer.alloc(0));
  for (let end = 1; end <= bytes.length; end++) {
    file.bytes = bytes.subarray(0, end);
    await words();
  }
  expect(await words()).toEqual(['Größe 🙂', 'Ja.']);
});

it('starts again when the file was rewritten', async () => {
  const { file, words } = following(bytesOf(new TranscriptBuilder().user('First').answer('One.').user('Taken back')));
  await words();
  file.bytes = bytesOf(new TranscriptBuilder().user('First').answer('One.'));
  expect(await words()).toEqual(['First', 'One.']);
});

it('waits only once for a client that saves nothing', async () => {
  const { transcript, client, sleep } = following(bytesOf(new TranscriptBuilder().user('First')));
  expect(await transcript.readUntil(client, () => false)).toBe(false);
  sleep.mockClear();
  expect(await transcript.readUntil(client, () => false)).toBe(false);
  expect(sleep).not.toHaveBeenCalled();
});
