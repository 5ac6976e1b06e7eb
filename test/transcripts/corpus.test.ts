import { readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { describe, expect, it } from 'vitest';
import { Transcript } from '../../src/transcripts/transcript';
import { corpusFiles, corpusFolder } from '../support/corpus';
import { callsInContext } from '../support/transcript-builder';

const folder = corpusFolder();
const files = [...corpusFiles(), ...corpusFiles('claude-code-edge')];

describe.skipIf(!folder)('recorded transcripts', () => {
  it.each(files.map((path) => relative(folder!, path)))('%s opens to what the client would resume', async (name) => {
    const path = join(folder!, name);
    const { conversation, skipped } = await Transcript.open(path);
    const resumed = JSON.parse(readFileSync(join(folder!, 'resumed-tool-calls.json'), 'utf8'))[name];
    const lines = readFileSync(path, 'utf8').split('\n');

    expect(conversation.turns.length).toBeGreaterThan(0);
    // One file's publisher put comments above it.
    expect(skipped.filter(({ line }) => !lines[line - 1]!.startsWith('//'))).toEqual([]);
    if (resumed) expect(callsInContext(conversation)).toEqual(resumed);
  });
});
