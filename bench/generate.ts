// Seeded conversations of about 10 KB a turn, as one of our logs or as a Claude Code transcript.
// Nearly all turns stay in the context, far past any model's window, because that is the hard case for a timeline.

import { closeSync, openSync, writeFileSync } from 'node:fs';
import { startEvent } from '../src/agent/start';
import { DEFAULT_MODEL } from '../src/models/catalog';
import { type SimulatedCall, Simulation } from '../src/sample/simulation';
import { createLog } from '../src/storage/log-file';
import { Script } from './script';
import { draftOfRange, eventOf } from '../test/support/rewrites';

const CWD = '/project';
const START = Date.UTC(2027, 0, 1);
const SQUASH_EVERY = 400;
const SQUASH_LENGTH = 30;
const CACHE_MINUTES = 5;
const CHARACTERS_PER_TOKEN = 3;

export function generateLog(path: string, turns: number, seed: number): void {
  const chat = new Simulation(startEvent({ at: START, cwd: CWD, model: DEFAULT_MODEL, rules: '' }));
  const { conversation } = chat;
  for (const step of new Script(seed).steps(turns)) {
    chat.pause(step.pauseMinutes);
    if (step.kind === 'prompt') chat.prompt(step.text);
    else chat.reply(step.text, ...step.calls);

    const n = conversation.turns.length;
    if (n % SQUASH_EVERY === SQUASH_EVERY / 2) {
      const range = { from: n - SQUASH_LENGTH, to: n - 1 };
      const draft = draftOfRange(conversation, range, 1_000_000);
      conversation.apply(eventOf(draft.squash({ author: 'digest' }), chat.now));
    }
  }
  createLog(path, conversation.events);
}

export function generateTranscript(path: string, turns: number, seed: number): void {
  const fd = openSync(path, 'w');
  const uuid = (n: number): string => `00000000-0000-4000-8000-${n.toString(16).padStart(12, '0')}`;
  let lines = 0;
  let now = START;
  let context = 18_000;
  let cached = 0;

  const write = (type: 'user' | 'assistant', message: object, more: object = {}): void => {
    const link = { parentUuid: lines === 0 ? null : uuid(lines), isSidechain: false };
    const timestamp = new Date((now += 2_000)).toISOString();
    const session = { userType: 'external', cwd: CWD, sessionId: uuid(2 ** 40 + seed), version: '2.1.143' };
    const entry = { ...link, message: { role: type, ...message }, ...more, type, uuid: uuid(++lines), timestamp };
    writeFileSync(fd, `${JSON.stringify({ ...entry, ...session })}\n`);
  };
  const tokens = (value: unknown): number => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);

  for (const step of new Script(seed).steps(turns)) {
    now += step.pauseMinutes * 60_000;
    if (step.pauseMinutes >= CACHE_MINUTES) cached = 0;
    if (step.kind === 'prompt') {
      write('user', { content: step.text });
      context += tokens(step.text);
      continue;
    }
    const id = lines;
    const uses = step.calls.map((call, index) => ({ type: 'tool_use', id: `toolu_${id}_${index}`, ...theirs(call) }));
    const blocks = [...(step.text ? [{ type: 'text', text: step.text }] : []), ...uses];
    const usage = {
      input_tokens: 0,
      cache_read_input_tokens: cached,
      cache_creation_input_tokens: context - cached,
      cache_creation: { ephemeral_5m_input_tokens: context - cached, ephemeral_1h_input_tokens: 0 },
      output_tokens: tokens(blocks),
    };
    const response = {
      model: DEFAULT_MODEL,
      id: `msg_${id}`,
      stop_reason: uses.length ? 'tool_use' : 'end_turn',
      usage,
    };
    for (const block of blocks) write('assistant', { ...response, content: [block] }, { requestId: `req_${id}` });
    cached = context;
    context += usage.output_tokens;
    for (const [index, { output, isError }] of step.calls.entries()) {
      write('user', {
        content: [{ type: 'tool_result', tool_use_id: uses[index]!.id, content: output, is_error: isError }],
      });
      context += tokens(output);
    }
  }
  closeSync(fd);
}

/** One of our calls as Claude Code names it. */
function theirs({ name, input: { path, ...input } }: SimulatedCall): object {
  return {
    name: name[0]!.toUpperCase() + name.slice(1),
    input: typeof path === 'string' ? { file_path: `${CWD}/${path}`, ...input } : input,
  };
}
