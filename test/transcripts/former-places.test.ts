import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Transcript } from '../../src/transcripts/transcript';
import { scratchFolder, squash, TranscriptBuilder } from '../support/transcript-builder';

const EVENT = '<ci-monitor-event>CI failed.</ci-monitor-event>';
const chat = () => new TranscriptBuilder().user('Why does login fail?').answer('A race.');

/** Lays events over a file in which PROMPT is a prompt, then opens one with the same ids in which it is a note. */
async function reread(builder: TranscriptBuilder, lay: (log: Transcript) => void, edit = (text: string) => text) {
  const options = { overlayFolder: scratchFolder() };
  const path = builder.write();
  lay(await Transcript.open(path, options));
  writeFileSync(path, builder.text.replaceAll('PROMPT', EVENT));
  const overlay = join(options.overlayFolder, readdirSync(options.overlayFolder)[0]!);
  writeFileSync(overlay, edit(readFileSync(overlay, 'utf8')));
  return (await Transcript.open(path, options)).conversation;
}

describe('events laid over a prompt that is now a note', () => {
  const twice = () => chat().user('PROMPT').read('a.ts').answer('Fixed.').user('PROMPT').answer('Again.');

  it.each([
    ['starts at it', { from: 3, to: 5 }, { from: 3, to: 4, squash: { keepsPrompt: false } }],
    ['ends at it', { from: 1, to: 6 }, { from: 1, to: 4 }],
    ['holds it', { from: 1, to: 7 }, { from: 1, to: 5 }],
  ])('a squash that %s', async (_name, range, expected) => {
    const { conclusions } = await reread(twice(), (log) => squash(log, range));
    expect(conclusions).toMatchObject([expected]);
    expect(conclusions[0]!.squash.body.summary).toBe('The summary.');
  });

  it('a squash of it alone, which an undo takes back', async () => {
    const { conclusions } = await reread(twice(), (log) => {
      squash(log, { from: 1, to: 2 });
      squash(log, { from: 6, to: 6 });
      log.append({ type: 'undo', at: 0 });
    });
    expect(conclusions).toMatchObject([{ from: 1, to: 2 }]);
  });

  it('a pin on it, made when it was the last line', async () => {
    const { pins } = await reread(chat().user('PROMPT'), (log) => log.append({ type: 'pin', at: 0, id: 1, turn: 3 }));
    expect([...pins.values()]).toMatchObject([{ turn: 2, text: EVENT }]);
  });

  it('a squash made after a title that was named by a count of facts', async () => {
    const builder = chat().unlinked({ type: 'ai-title', aiTitle: 'One' }).user('PROMPT').answer('Fixed.');
    const { conclusions } = await reread(
      builder.unlinked({ type: 'ai-title', aiTitle: 'Two' }),
      (log) => squash(log, { from: 1, to: 4 }),
      (text) => text.replace('"title-2"', '"title/4"'),
    );
    expect(conclusions).toMatchObject([{ from: 1, to: 3 }]);
  });
});

it('a squash made after a note that is now a prompt still applies', async () => {
  const builder = chat().user('<use-hook> is undefined');
  const { conclusions, turns } = await reread(
    builder,
    (log) => squash(log, { from: 1, to: 2 }),
    (text) => text.replace(`"after":"${builder.tip}"`, `"after":"${builder.tip}/0"`),
  );
  expect(turns).toHaveLength(3);
  expect(conclusions).toMatchObject([{ from: 1, to: 2 }]);
});
