import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { Transcript } from '../../src/transcripts/transcript';
import { corpusFiles } from '../support/corpus';
import { ClaudeCode } from './claude-code';
import { buildPlugin } from './plugin-client';
import { expectTimeline } from './plugin-timeline';
import { blocks, callIds, textOf } from './plugin-wire';

const TARGET = 80_000;
const large: string[] = [];
for (const file of corpusFiles())
  if ((await Transcript.open(file)).conversation.contextTokens > 150_000) large.push(file);

describe.skipIf(large.length === 0)('/squash 80k on a resumed transcript', () => {
  let client: ClaudeCode;
  let plugin: string;
  beforeAll(async () => {
    plugin = await buildPlugin();
    client = await ClaudeCode.start();
  });
  afterAll(() => client?.stop());

  it.each(large.map((file) => [basename(file), file]))('%s reaches its target in one step', async (_name, file) => {
    const id = randomUUID();
    const path = client.transcriptPath(id);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, readFileSync(file));
    expect(await client.run('--plugin-dir', plugin, '--resume', id, '-p', '/squash 80k')).toEqual([]);
    expect(client.output).toContain('/squash undo');
    const { conversation } = await Transcript.open(path);
    expect(conversation.contextTokens).toBeLessThanOrEqual(TARGET);

    const sent = (await client.run('--resume', id, '--no-session-persistence', '-p', 'Go on.')).at(-1)!;
    await expectTimeline(path, sent);
    expect(new Set(blocks(sent).flatMap(({ tool_use_id }) => tool_use_id ?? []))).toEqual(new Set(callIds(sent)));
    for (const { text } of conversation.conclusions.flatMap(({ squash }) => squash.body.prompts))
      expect(textOf(sent)).toContain(JSON.stringify(text.trim()).slice(1, -1));
  });
});
