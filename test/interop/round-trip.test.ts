import { randomUUID } from 'node:crypto';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import type { Range } from '../../src/conversation/parts';
import { snapRange } from '../../src/conversation/range';
import { listTranscripts } from '../../src/transcripts/finding/transcript-listing';
import { Transcript } from '../../src/transcripts/transcript';
import { writeSquashed } from '../../src/transcripts/copy/writer';
import { corpusFolder } from '../support/corpus';
import { callsInContext, squash, TranscriptBuilder } from '../support/transcript-builder';
import { ClaudeCode, installClaudeCode, type WireBlock, type WireRequest } from './claude-code';

const SUMMARY = 'What the squashed turns came to.';
const NEXT = 'The prompt after resuming.';

let client: ClaudeCode;
beforeAll(async () => {
  await installClaudeCode();
  client = await ClaudeCode.start();
});
afterAll(() => client?.stop());

/** The blocks of a request in order, each with its role and without its cache marker. */
function blocksOf({ messages }: WireRequest): WireBlock[] {
  return messages.flatMap(({ role, content }) =>
    (typeof content === 'string' ? [{ type: 'text', text: content }] : content).map((block) => ({
      ...block,
      cache_control: undefined,
      role,
    })),
  );
}

/** The client saves nothing of this run, so the transcript stays as it is. */
async function resume(sessionId: string) {
  const requests = await client.run('--resume', sessionId, '--no-session-persistence', '-p', NEXT);
  return requests.at(-1)!;
}

/** A deferred tool is not part of the prefix: it enters where a search loaded it. */
const preamble = ({ system, tools }: WireRequest) => ({ system, tools: tools.filter((tool) => !tool.defer_loading) });
const isThinking = ({ type }: WireBlock) => type === 'thinking';
const callIds = (blocks: WireBlock[]) => blocks.filter(({ type }) => type === 'tool_use').map(({ id }) => id);

describe('a conversation made by the client', () => {
  const turn = (name: string, ...content: WireBlock[]) => [
    { type: 'thinking', thinking: '', signature: `signed-${name}` },
    ...content,
  ];
  const read = (name: string) => ({
    type: 'tool_use',
    id: `toolu_${name}`,
    name: 'Read',
    input: { file_path: join(client.project, name) },
  });
  const answer = (name: string) => turn(`${name}-answer`, { type: 'text', text: `Answer about ${name}.` });
  let path: string;
  let before: WireRequest;

  beforeAll(async () => {
    const ask = async (name: string, ...flags: string[]) => {
      for (const file of [name, `${name}_too`]) writeFileSync(join(client.project, file), `The content of ${file}.\n`);
      client.script.push(turn(name, read(name), read(`${name}_too`)), answer(name));
      await client.run(...flags, '-p', `Look at ${name}.`);
    };
    await ask('alpha');
    await ask('beta', '-c');
    client.script.push([{ type: 'text', text: '<summary>What the client kept.</summary>' }]);
    await client.run('-c', '-p', '/compact');
    for (const name of ['gamma', 'delta', 'epsilon']) await ask(name, '-c');
    const listed = await listTranscripts(join(client.home, '.claude'), client.project, 'workspace');
    expect(listed).toMatchObject([{ title: 'Look at alpha.', cwd: client.project }]);
    path = listed[0]!.path;
    before = await resume(basename(path, '.jsonl'));
  });

  it('opens with its compaction, and the calls that the client sends', async () => {
    const { conversation, skipped } = await Transcript.open(path);
    expect(skipped).toEqual([]);
    expect(conversation.conclusions).toMatchObject([{ from: 1, to: 5, squash: { author: 'client' } }]);
    expect(conversation.turn(7)!.event.title).toBe('/compact');
    expect(callsInContext(conversation)).toEqual(callIds(blocksOf(before)));
  });

  it('resumes as the prefix unchanged, the conclusion, the later turns, and nothing else from the range', async () => {
    const bytes = readFileSync(path);
    const transcript = await Transcript.open(path);
    expect(transcript.conversation.turn(11)!.event.title).toBe('Look at delta.');
    squash(transcript, { from: 11, to: 13 }, SUMMARY);
    const { sessionId, squashes } = await writeSquashed(transcript);
    const after = await resume(sessionId);

    expect(after.system).toEqual(before.system);
    expect(after.tools).toEqual(before.tools);
    const old = blocksOf(before);
    const cut = old.findIndex(({ signature }) => signature === 'signed-delta');
    const later = old.findIndex(({ text }) => text === 'Look at epsilon.');
    const { callId, ledger } = squashes[0]!.body;
    expect(blocksOf(after)).toMatchObject([
      ...old.slice(0, cut),
      { role: 'assistant', type: 'tool_use', id: callId, name: 'compact_scope', input: { summary: SUMMARY } },
      { role: 'user', type: 'tool_result', tool_use_id: callId, content: [{ type: 'text', text: ledger }] },
      ...old.slice(later).filter((block) => !isThinking(block)),
    ]);
    expect(JSON.stringify(after)).not.toMatch(/The content of delta|toolu_delta/);
    expect(readFileSync(path)).toEqual(bytes);
  });

  it('lets the resumed agent read the squashed turns, and opens again with what it added', async () => {
    const transcript = await Transcript.open(path);
    squash(transcript, { from: 11, to: 13 }, SUMMARY);
    const written = await writeSquashed(transcript);
    const followed = await Transcript.open(written.path);
    client.script.push([
      { type: 'tool_use', id: 'toolu_recall', name: 'Read', input: { file_path: written.turnsFile } },
    ]);
    const requests = await client.run('--resume', written.sessionId, '-p', NEXT);

    const result = blocksOf(requests.at(-1)!).find(({ tool_use_id }) => tool_use_id === 'toolu_recall');
    expect(JSON.stringify(result)).toContain('The content of delta_too.');
    await followed.readMore();
    expect(followed.conversation.conclusions.at(-1)!.squash.body.summary).toBe(SUMMARY);
    expect(callsInContext(followed.conversation).at(-1)).toBe('toolu_recall');
  });
});

it("opens a subagent's file from the call that started it", async () => {
  const sessionId = randomUUID();
  const input = {
    description: 'Look',
    prompt: 'Look around.',
    subagent_type: 'general-purpose',
    run_in_background: false,
  };
  client.script.push([{ type: 'tool_use', id: 'toolu_agent', name: 'Agent', input }]);
  await client.run('--session-id', sessionId, '-p', 'Delegate.');
  const transcript = await Transcript.open(client.transcriptPath(sessionId));
  const subagent = await transcript.subagentOf(2, 'toolu_agent')!();
  expect(subagent.conversation.turns.map(({ event }) => event.title)).toEqual(['Look around.', 'OK']);
});

const corpus = corpusFolder();
/** The files that the client can resume. */
const files = corpus ? Object.keys(JSON.parse(readFileSync(join(corpus, 'resumed-tool-calls.json'), 'utf8'))) : [];

describe.skipIf(files.length === 0)('recorded transcripts', () => {
  it.each(files)('%s resumes after a head, middle and tail squash', async (file) => {
    const sessionId = randomUUID();
    const path = client.transcriptPath(sessionId);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, readFileSync(join(corpus!, file)));
    const before = await resume(sessionId);
    const old = blocksOf(before);

    const { context, turns } = (await Transcript.open(path)).conversation;
    const third = (part: number) => context[Math.floor((context.length * part) / 3)]!.first;
    const ranges: Range[] = [
      { from: 1, to: third(1) },
      { from: third(1), to: third(2) },
      { from: third(2), to: turns.length },
    ];
    for (const wanted of ranges) {
      const transcript = await Transcript.open(path);
      const { conversation } = transcript;
      const range = snapRange(conversation, wanted);
      if (!range) continue;
      const { callId } = squash(transcript, range, SUMMARY).body;
      const written = await writeSquashed(transcript);
      const after = await resume(written.sessionId);
      const sent = blocksOf(after);
      const at = sent.findIndex(({ id }) => id === callId);
      const label = `turns ${range.from} to ${range.to}`;

      expect(
        callIds(sent).filter((id) => id !== callId),
        label,
      ).toEqual(callsInContext(conversation));
      expect(sent[at], label).toMatchObject({ name: 'compact_scope', input: { summary: SUMMARY } });
      expect(JSON.stringify(sent[at + 1]), label).toContain(written.turnsFile);
      // The client words the user-role blocks between two replies together, so the cut is after the last reply's results.
      const cut =
        sent.slice(0, at).findLastIndex(({ role, type }) => role === 'assistant' || type === 'tool_result') + 1;
      if (range.from > context[0]!.first) {
        expect(sent.slice(0, cut), label).toEqual(old.slice(0, cut));
        expect(preamble(after), label).toEqual(preamble(before));
      }
      expect(sent.slice(at).filter(isThinking), label).toEqual([]);
      const later = sent
        .slice(at + 2)
        .filter(({ role, text }) => role === 'assistant' && text !== 'No response requested.');
      const replies = old.filter(
        (block) => block.role === 'assistant' && !isThinking(block) && block.text !== 'No response requested.',
      );
      expect(later, label).toEqual(replies.slice(replies.length - later.length));
    }
  });
});

it('replies that a late error links past are lost when the client resumes, and are sent from our copy', async () => {
  const builder = new TranscriptBuilder(randomUUID(), { cwd: client.project });
  const prompt = builder.user('First').answer('One.').user('Second').tip!;
  builder.read('a.ts').answer('Two.').lateError(prompt).user('Third').answer('Three.');
  const transcript = await Transcript.open(builder.write(client.transcriptPath(builder.sessionId)));
  expect(callIds(blocksOf(await resume(builder.sessionId)))).toEqual([]);

  squash(transcript, { from: 1, to: 2 }, SUMMARY);
  const { sessionId } = await writeSquashed(transcript);
  const sent = blocksOf(await resume(sessionId));
  expect(callIds(sent).slice(1)).toEqual(callsInContext(transcript.conversation));
  expect(sent.map(({ text }) => text)).toContain('Two.');
});
