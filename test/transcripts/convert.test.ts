import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { startEvent } from '../../src/agent/start';
import { textBlock } from '../../src/conversation/blocks';
import { Conversation } from '../../src/conversation/conversation';
import { messagesOf } from '../../src/conversation/messages';
import { Recorder } from '../../src/recording';
import { admit } from '../../src/storage/admission';
import { continueAsLog } from '../../src/transcripts/convert';
import { Transcript } from '../../src/transcripts/transcript';
import { writeSquashed } from '../../src/transcripts/copy/writer';
import { StandIn } from '../support/api/stand-in';
import { corpusFiles } from '../support/corpus';
import { callsInContext, scratchFolder, squash, TranscriptBuilder } from '../support/transcript-builder';
import { transcripts } from './arbitraries';

const start = startEvent({ at: Date.UTC(2027, 0, 3), cwd: '/project', model: 'claude-sonnet-5-6', rules: '' });

/** Fails unless the log can be stored, and the API would take its next request. */
async function continued(transcript: Transcript) {
  const events = await continueAsLog(transcript.conversation, start);
  admit(new Conversation(start), events.slice(1));
  const conversation = Conversation.from(events);
  conversation.apply(new Recorder(conversation).prompt([textBlock('Go on.')], start.at));
  const messages = messagesOf(conversation.context);
  const body = { model: start.model, max_tokens: 1_000, ...start.body, messages };
  expect(new StandIn().judge(body).error).toBeUndefined();
  return { conversation, sent: JSON.stringify(messages) };
}

describe('continuing a transcript', () => {
  it('keeps turn numbers, conclusions and pins, adds labels, and has no thinking or request', async () => {
    const builder = new TranscriptBuilder().user('Why?').answer('So.').compact('Earlier').user('On').read('a.ts');
    const transcript = await Transcript.open(builder.read('b.ts', 'b', { thinking: 'Private' }).write());
    squash(transcript, { from: 4, to: 4 });
    transcript.append({ type: 'pin', at: 1, id: transcript.conversation.nextId, turn: 3 });
    const { conversation, sent } = await continued(transcript);

    expect(conversation.conclusions).toMatchObject([
      { from: 1, to: 2 },
      { from: 4, to: 4 },
    ]);
    expect([...conversation.pins.values()]).toMatchObject([{ turn: 3 }]);
    expect(conversation.events.filter(({ type }) => type === 'request')).toEqual([]);
    expect(conversation.title).toBe('Why?');
    expect(sent).toMatch(/Earlier.*\[end of turn 3\].*\[end of turn 5\].*recorded by Claude Code/);
    expect(sent).not.toContain('Private');
  });

  it('keeps a remark that came as thinking, and the paths of a command that ran in a subfolder', async () => {
    const builder = new TranscriptBuilder().user('Go').reply([
      { type: 'thinking', thinking: '', signature: 'a' },
      { type: 'thinking', thinking: 'The cache is stale.', signature: 'b' },
      { type: 'tool_use', id: 'one', name: 'Bash', input: { command: 'cat a.ts' } },
    ]);
    for (const entry of builder.entries.slice(1)) entry.cwd = '/project/web';
    builder.user([{ type: 'tool_result', tool_use_id: 'one', content: 'a' }]);
    const { conversation, sent } = await continued(await Transcript.open(builder.write()));
    expect(sent).toContain('{"type":"text","text":"The cache is stale."}');
    expect(conversation.turn(2)).toMatchObject({ event: { calls: [{ reads: ['web/a.ts'] }] } });
  });

  it('mends what the API would refuse', async () => {
    const use = { type: 'tool_use', id: 'functions.Bash:0', name: 'mcp.tool', input: { text: 'half \uD83D' } };
    const builder = new TranscriptBuilder().user('Go').reply([{ type: 'text', text: '\n\n' }, use]);
    builder.user([{ type: 'tool_result', tool_use_id: use.id, content: '', is_error: true }]).reply([use]);
    const { conversation } = await continued(await Transcript.open(builder.write()));
    expect(new Set(callsInContext(conversation)).size).toBe(2);
    expect(conversation.turn(3)).toMatchObject({ results: [{ outcome: 'unknown' }] });
  });

  it.each([...corpusFiles(), ...corpusFiles('claude-code-edge')].map((path) => [basename(path), path]))(
    '%s gives a valid request',
    async (_name, path) => {
      const transcript = await Transcript.open(path);
      expect(callsInContext((await continued(transcript)).conversation)).toEqual(
        callsInContext(transcript.conversation),
      );
    },
  );
});

describe('mutated input', () => {
  /** Opens to a conversation that can be continued and written, or is refused in words. */
  async function check(path: string, content: string | Buffer) {
    writeFileSync(path, content);
    const transcript = await Transcript.open(path).catch((error: Error) => {
      expect(error.message).toMatch(/not a Claude Code transcript|no prompt or reply yet/);
    });
    if (!transcript) return;
    expect(Number.isFinite(transcript.conversation.contextTokens)).toBe(true);
    await continued(transcript);
    await writeSquashed(transcript);
  }

  it('with any field changed, and lines swapped', async () => {
    const path = join(scratchFolder(), 'mutated.jsonl');
    const value = fc.oneof(
      fc.jsonValue({ maxDepth: 1 }),
      fc.constantFrom(undefined, null, true, -1, 1e300, 'user', 'assistant', '\uD83D'),
    );
    const mutation = fc.record({
      line: fc.nat(),
      other: fc.nat(),
      keys: fc.array(fc.nat(), { minLength: 1, maxLength: 4 }),
      value,
      kind: fc.nat(5),
    });
    const property = fc.asyncProperty(
      transcripts,
      fc.array(mutation, { maxLength: 20, size: 'max' }),
      (builder, mutations) => {
        const entries = JSON.parse(JSON.stringify(builder.entries));
        for (const { line, other, keys, value: replacement, kind } of mutations) {
          const [a, b] = [line % entries.length, other % entries.length];
          if (kind === 0) [entries[a], entries[b]] = [entries[b], entries[a]];
          else if (kind === 1) entries[a].parentUuid = entries[b].uuid;
          else replace(entries[a], keys, structuredClone(replacement));
        }
        return check(path, entries.map((entry: object) => JSON.stringify(entry)).join('\n'));
      },
    );
    await fc.assert(property, { seed: 3, numRuns: 300 });
  });

  it('with any bytes changed', async () => {
    const path = join(scratchFolder(), 'mutated.jsonl');
    const byte = fc.oneof(fc.nat(255), fc.constantFrom(...Buffer.from('{}"\\\n')));
    const property = fc.asyncProperty(
      transcripts,
      fc.array(fc.tuple(fc.nat(), byte), { maxLength: 30 }),
      (builder, changes) => {
        const bytes = Buffer.from(builder.text);
        for (const [at, changed] of changes) bytes[at % bytes.length] = changed;
        return check(path, bytes);
      },
    );
    await fc.assert(property, { seed: 5, numRuns: 150 });
  });
});

/** Goes down as far as the choices lead, preferring the message, where most is read. */
function replace(target: Record<string, unknown>, [choice, ...rest]: number[], value: unknown) {
  const keys = Object.keys(target);
  const key =
    (rest.length > 0 && ['message', 'content'].find((name) => name in target)) ||
    (keys[choice! % keys.length] ?? 'type');
  const inner = target[key];
  if (rest.length > 0 && typeof inner === 'object' && inner !== null)
    replace(inner as Record<string, unknown>, rest, value);
  else target[key] = value;
}
