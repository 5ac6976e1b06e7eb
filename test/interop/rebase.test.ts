import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { engineOf } from '../../src/cli/opening';
import { inOneGo } from '../../src/conversation/long-work';
import { commit } from '../../src/rewrite/commit';
import { Rebase } from '../../src/rewrite/rebase/rebase';
import { Episodes } from '../../src/strategy/episodes/episodes';
import { writeSquashed } from '../../src/transcripts/copy/writer';
import { Transcript } from '../../src/transcripts/transcript';
import { corpusFiles } from '../support/corpus';
import { callsInContext } from '../support/transcript-builder';
import { ClaudeCode, installClaudeCode, type WireBlock } from './claude-code';

const TARGET = 80_000;
const large: string[] = [];
for (const file of corpusFiles())
  if ((await Transcript.open(file)).conversation.contextTokens > 150_000) large.push(file);

describe.skipIf(large.length === 0)('a recorded transcript, rebased to 80K', () => {
  let client: ClaudeCode;
  beforeAll(async () => {
    await installClaudeCode();
    client = await ClaudeCode.start();
  });
  afterAll(() => client?.stop());

  it.each(large.map((file) => [basename(file), file]))('%s opens as previewed, and resumes', async (_name, file) => {
    const path = client.transcriptPath(randomUUID());
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, readFileSync(file));
    const transcript = await Transcript.open(path);
    const { conversation } = transcript;
    const engine = engineOf(transcript);
    const rebase = inOneGo(Rebase.open(engine, conversation.reader(Episodes).all));
    const { prepared, tokensAfter } = inOneGo(rebase.previewTarget(TARGET));
    commit(engine, prepared!);
    const written = await writeSquashed(transcript);

    const { contextTokens: reopened, conclusions } = (await Transcript.open(written.path)).conversation;
    expect(conclusions.map(({ squash }) => squash.trim)).toEqual(
      conversation.conclusions.map(({ squash }) => squash.trim),
    );
    expect(Math.abs(reopened / tokensAfter - 1)).toBeLessThan(0.05);
    expect(reopened).toBeLessThanOrEqual(TARGET);

    const requests = await client.run('--resume', written.sessionId, '--no-session-persistence', '-p', 'Go on.');
    const { messages } = requests.at(-1)!;
    const blocksBy = (wanted: string) =>
      messages.flatMap(({ role, content }) =>
        role !== wanted ? [] : typeof content === 'string' ? [{ type: 'text', text: content }] : content,
      ) as WireBlock[];
    const calls = blocksBy('assistant').filter(({ type }) => type === 'tool_use');
    const isOurs = ({ name }: WireBlock) => name === 'compact_scope';
    expect(calls.filter(isOurs)).toMatchObject(
      written.squashes.map(({ body }) => ({ id: body.callId, input: { summary: body.summary } })),
    );
    expect(calls.filter((call) => !isOurs(call)).map(({ id }) => id)).toEqual(callsInContext(conversation));
    expect(new Set(blocksBy('user').flatMap(({ tool_use_id }) => tool_use_id ?? []))).toEqual(
      new Set(calls.map(({ id }) => id)),
    );
    const said = blocksBy('user')
      .map(({ text }) => text)
      .join('\n');
    for (const { text } of written.squashes.flatMap(({ body }) => body.prompts)) expect(said).toContain(text.trim());
  });
});
