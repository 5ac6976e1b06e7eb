import { truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { textOf } from '../../src/conversation/blocks';
import { totalsOf } from '../../src/conversation/context';
import type { Conversation } from '../../src/conversation/conversation';
import type { ReplyTurn } from '../../src/conversation/turn';
import { Transcript } from '../../src/transcripts/transcript';
import { callsInContext, scratchFolder, squash, TranscriptBuilder } from '../support/transcript-builder';

const open = async (builder: TranscriptBuilder) => (await Transcript.open(builder.write())).conversation;
const shape = ({ context }: Conversation) =>
  context.map((each) => (each.kind === 'turn' ? each.turn.n : `${each.conclusion.from}-${each.conclusion.to}`));
const prompts = ({ turns }: Conversation) =>
  turns.flatMap((turn) => (turn.kind === 'prompt' ? [textOf(turn.event.body.content)] : []));
const notes = ({ turns }: Conversation) => turns.flatMap((turn) => turn.notes.map(({ body }) => body.text));
const requests = ({ events }: Conversation) => events.filter((event) => event.type === 'request');
const chat = () => new TranscriptBuilder().user('Why does login fail?').read('auth.ts').answer('A race.');
const bash = (command: string, more = {}) => ({ name: 'Bash', input: { command }, ...more });

describe('turns', () => {
  it('joins the lines of a reply, and pairs parallel results by id', async () => {
    const conversation = await open(
      chat()
        .user('Go')
        .calls([bash('ls'), bash('pwd')], { text: 'Both.', thinking: 'Hm' }),
    );
    expect(shape(conversation)).toEqual([1, 2, 3, 4, 5]);
    expect(conversation.start).toMatchObject({ source: 'transcript', cwd: '/project', model: 'claude-sonnet-5-6' });
    expect(conversation.turn(5)).toMatchObject({ event: { title: 'Both.', thinkingBlocks: 1 }, results: [{}, {}] });
    expect(requests(conversation)).toHaveLength(3);
  });

  it('takes a result that was written before its call', async () => {
    const builder = chat();
    builder.entries.splice(1, 2, builder.entries[2]!, builder.entries[1]!);
    const conversation = await open(builder);
    expect(shape(conversation)).toEqual([1, 2, 3]);
    expect(conversation.turn(2)).toMatchObject({ results: [{ outcome: 'ok' }] });
  });

  it('keeps two replies that were in flight at once', async () => {
    const use = (id: string) => ({ type: 'tool_use', id, name: 'Bash', input: { command: 'ls' } });
    const result = (id: string) => [{ type: 'tool_result', tool_use_id: id, content: 'x' }];
    const builder = new TranscriptBuilder()
      .user('Go')
      .reply([use('a')], { id: 'one' })
      .reply([use('b')], { id: 'two' });
    builder
      .reply([use('c')], { id: 'one' })
      .user(result('b'))
      .user(result('c'))
      .user(result('a'))
      .answer('Done.');
    const conversation = await open(builder);
    expect(callsInContext(conversation)).toEqual(['a', 'c', 'b']);
    expect(conversation.events.filter((event) => event.type === 'toolResult').map(({ outcome }) => outcome)).toEqual([
      'ok',
      'ok',
      'ok',
    ]);
  });

  it('tells failed, denied and unknown outcomes, and leaves a last call open', async () => {
    const denial = "The user doesn't want to proceed with this tool use.";
    const builder = chat().calls([
      bash('false', { output: 'Exit code 1', isError: true }),
      bash('rm -r x', { output: denial, isError: true }),
      bash('sleep 9', { output: null }),
    ]);
    const conversation = await open(builder.user('Next').calls([bash('ls', { output: null })]));
    expect(conversation.turn(4)).toMatchObject({
      results: [{ outcome: 'failed' }, { outcome: 'denied' }, { outcome: 'unknown' }],
    });
    expect(conversation.turn(6)).toMatchObject({ results: [] });
  });

  it('counts the lines that edits changed', async () => {
    const structuredPatch = [{ lines: [' same', '-old', '+new', '+newer'] }];
    const builder = chat().calls([
      { name: 'Edit', input: { file_path: '/project/a.ts' }, details: { structuredPatch } },
      { name: 'Write', input: { file_path: '/project/b.ts' }, details: { type: 'create', content: 'a\nb\nc\n' } },
      { name: 'Edit', input: { file_path: '/project/c.ts' } },
      { name: 'Edit', input: { file_path: '/project/d.ts' }, isError: true },
    ]);
    expect(((await open(builder)).turn(4) as ReplyTurn).results.map(({ changes }) => changes)).toEqual([
      [{ path: 'a.ts', added: 2, removed: 1 }],
      [{ path: 'b.ts', added: 3, removed: 0 }],
      [{ path: 'c.ts' }],
      undefined,
    ]);
  });

  it('keeps the replies that the late error of a retried request links past', async () => {
    const builder = chat().user('More');
    const prompt = builder.tip!;
    builder.read('b.ts').answer('Read.').lateError(prompt).user('Next').answer('Done.');
    expect(shape(await open(builder))).toEqual([1, 2, 3, 4, 5, 6, 7, 8]);
  });

  it('makes no turn of what the client put in for a reply', async () => {
    const builder = chat().reply([{ type: 'text', text: 'No response requested.' }], { model: '<synthetic>' });
    expect(shape(await open(builder.user('More')))).toEqual([1, 2, 3, 4]);
  });
});

describe("the user's words", () => {
  it.each([
    ['a meta line', 'Expanded skill', { isMeta: true }],
    ['command output', '<local-command-stdout>a</local-command-stdout> delete it</local-command-stdout>', {}],
    ['shell output', '<bash-stdout>a</bash-stdout><bash-stderr></bash-stderr>', {}],
    ['a task notification', '<task-notification>done</task-notification>\nRead the output file.', {}],
    ['a line of another origin', 'Finished', { origin: { kind: 'task-notification' } }],
    ['a reminder', '<system-reminder>Be brief</system-reminder>', {}],
    ['an interrupt', '[Request interrupted by user for tool use]', {}],
  ])('%s is a note', async (_name, text, fields) => {
    const conversation = await open(chat().user(text, fields));
    expect(conversation.turns).toHaveLength(3);
    expect(notes(conversation)).toEqual([text]);
  });

  it('are parted from the blocks around them', async () => {
    const selection = '<ide_selection>a</ide_selection> delete it </ide_selection>';
    const reminder = '<system-reminder>r</system-reminder>';
    const blocks = [selection, `${reminder}\nFix <b>this</b>\n${reminder}`].map((text) => ({ type: 'text', text }));
    const conversation = await open(new TranscriptBuilder().user(blocks));
    expect(prompts(conversation)).toEqual(['Fix <b>this</b>']);
    expect(notes(conversation)).toEqual([selection, reminder, reminder]);
  });

  it('include commands as typed, and prompts queued in mid-turn', async () => {
    const builder = new TranscriptBuilder()
      .user(
        '<command-message>review</command-message>\n<command-name>/review</command-name><command-args>the diff</command-args>',
      )
      .user('<bash-input>git status</bash-input>')
      .read('a.ts')
      .attachment({ type: 'queued_command', commandMode: 'prompt', prompt: 'And the tests' })
      .attachment({ type: 'queued_command', commandMode: 'task-notification', prompt: 'Done' });
    const conversation = await open(builder);
    expect(prompts(conversation)).toEqual(['/review the diff', '!git status', 'And the tests']);
    expect(conversation.title).toBe('And the tests');
  });
});

describe('requests', () => {
  it('start when their input was ready, and mark the end of the context with the recorded lifetime', async () => {
    const builder = chat().user('More');
    const sentAt = builder.now;
    const key = totalsOf((await open(builder)).context).key;
    builder.now += 90_000;
    builder.model = 'claude-opus-5-6';
    const size = builder.promptTokens;
    builder.reply([{ type: 'text', text: 'Yes.' }], { diagnostics: { cache_miss_reason: { type: 'tools_changed' } } });
    const conversation = await open(builder);
    expect(requests(conversation).at(-1)).toMatchObject({
      at: sentAt,
      key,
      model: 'claude-opus-5-6',
      missReason: 'tools_changed',
      markers: [{ key, turn: 4, tokens: size, lifetime: '1h' }],
    });
    expect(conversation.model).toBe('claude-opus-5-6');
    expect(conversation.contextTokens).toBe(size + conversation.turn(5)!.tokens);
  });

  it('size hidden thinking by the output that is not visible', async () => {
    const { event } = (await open(chat().user('More').answer('Yes.', { thinking: '' }))).turn(5) as ReplyTurn;
    expect(event.tokens).toBe(200);
    expect(event.thinkingTokens).toBeGreaterThan(180);
  });

  it("leave the user's own title above the client's", async () => {
    const builder = chat().unlinked({ type: 'ai-title', aiTitle: 'Generated' });
    expect((await open(builder)).title).toBe('Generated');
    builder
      .unlinked({ type: 'custom-title', customTitle: 'Mine' })
      .unlinked({ type: 'ai-title', aiTitle: 'Generated' });
    expect((await open(builder)).title).toBe('Mine');
  });
});

describe('history', () => {
  it('keeps the numbers of abandoned turns, and revives them', async () => {
    const builder = chat();
    const fork = builder.tip;
    const first = builder.user('One way').answer('A').tip;
    builder.tip = fork;
    expect(shape(await open(builder.user('Another').answer('B')))).toEqual([1, 2, 3, 6, 7]);
    builder.tip = first;
    expect(shape(await open(builder.user('Back')))).toEqual([1, 2, 3, 4, 5, 8]);
  });

  it('shows a compaction as a conclusion over the turns that it replaced', async () => {
    const builder = chat().compact('First').user('caveat', { isMeta: true }).user('On').answer('A');
    const conversation = await open(builder);
    expect(shape(conversation)).toEqual(['1-3', 4, 5]);
    expect(conversation.conclusions[0]!.squash).toMatchObject({ author: 'client', body: { summary: 'First' } });
    expect(conversation.turn(4)!.notes).toHaveLength(1);
    expect(shape(await open(builder.compact('Second').answer('B')))).toEqual(['1-5', 6]);
  });

  it.each([
    (uuid: unknown) => ({ preservedMessages: { uuids: [uuid] } }),
    (uuid: unknown) => ({ preservedSegment: { headUuid: uuid, tailUuid: uuid } }),
  ])('leaves preserved messages in the context', async (metadata) => {
    const builder = chat();
    expect(shape(await open(builder.compact('Summary', metadata(builder.tip)).user('On')))).toEqual(['1-2', 3, 4]);
  });

  it('goes back to the earlier compaction when a rewind crosses the later', async () => {
    const builder = chat().compact('First').user('On').answer('A');
    const fork = builder.tip;
    builder.compact('Second').user('Lost').answer('B');
    builder.tip = fork;
    const conversation = await open(builder.user('Again'));
    expect(shape(conversation)).toEqual(['1-3', 4, 5, 8]);
    expect(conversation.conclusions[0]!.squash.body.summary).toBe('First');
  });

  it('keeps a compaction when a rewind undoes the squash of ours that covered it', async () => {
    const builder = chat().compact('First').user('On').answer('A');
    const fork = builder.tip;
    const transcript = await Transcript.open(builder.user('Lost').answer('B').write());
    squash(transcript, { from: 1, to: 7 });
    builder.tip = fork;
    builder.user('Again').write(transcript.path);
    await transcript.readMore();
    expect(shape(transcript.conversation)).toEqual(['1-3', 4, 5, 8]);
  });

  it('shows a summary that begins the file', async () => {
    expect(shape(await open(new TranscriptBuilder().compact('Earlier').user('On')))).toEqual(['1-1', 2]);
  });
});

describe('subagents', () => {
  const task = (details = {}) => ({ name: 'Task', input: { prompt: 'Look around' }, details });
  const subagent = (transcript: Transcript, index = 0) =>
    transcript.subagentOf(4, (transcript.conversation.turn(4) as ReplyTurn).event.calls[index]!.id);

  it('open from chains inside the file, which stay out of its turns', async () => {
    const builder = chat().calls([task(), task()]).answer('Done.');
    for (const name of ['a', 'b']) {
      const chain = new TranscriptBuilder(name, { isSidechain: true }).user('Look around').answer(`Found ${name}`);
      builder.entries.splice(-3, 0, ...chain.entries);
    }
    const transcript = await Transcript.open(builder.write());
    expect(shape(transcript.conversation)).toEqual([1, 2, 3, 4, 5]);
    expect((await subagent(transcript, 1)!()).conversation.turn(2)!.event.title).toBe('Found b');
  });

  it.each(['00000000-0000-4000-8000-000000000000/subagents', '.'])('open from a file in %s', async (folder) => {
    const transcript = await Transcript.open(
      chat()
        .calls([task({ agentId: 'a1' })])
        .write(),
    );
    expect(subagent(transcript)).toBeUndefined();
    const file = join(transcript.path, '..', folder, 'agent-a1.jsonl');
    new TranscriptBuilder('s', { isSidechain: true, agentId: 'a1' }).user('Look around').answer('Found').write(file);
    expect((await subagent(transcript)!()).conversation.turns).toHaveLength(2);
  });

  it('are not looked for by an id that is a path', async () => {
    const transcript = await Transcript.open(
      chat()
        .calls([task({ agentId: '/../other' })])
        .write(),
    );
    chat().write(join(transcript.path, '../other.jsonl'));
    expect(subagent(transcript)).toBeUndefined();
  });
});

describe('files as they come', () => {
  const clean = chat().user('Ünïcode 日本語 "{"').answer('Yes }').text;
  const openText = (text: string | Buffer) => {
    const path = join(scratchFolder(), 'my 会話.jsonl');
    writeFileSync(path, text);
    return Transcript.open(path);
  };

  it.each([
    ['a byte-order mark', `\uFEFF${clean}`],
    ['CRLF', clean.replaceAll('\n', '\r\n')],
    ['blank and indented lines', clean.replaceAll('\n', '\n\n  \n\t')],
    ['several objects on a line', clean.replaceAll('}\n{', '}{')],
    ['no last newline', clean.trimEnd()],
    ['a last line still being written', `${clean}{"parentUuid":"x","message":{"con`],
    ['unknown entries', `{"type":"new-thing"}\n${clean}{"type":"other","uuid":"u","parentUuid":null}\n`],
    ['a missing parent', clean.replace(/"parentUuid":"[^"]+3"/, '"parentUuid":"gone"')],
    ['repeated lines', clean + clean],
  ])('%s: the same as the clean file', async (_name, text) => {
    const { conversation, skipped } = await openText(text);
    expect(conversation.events).toEqual((await openText(clean)).conversation.events);
    expect(skipped).toEqual([]);
  });

  it('skips a damaged line, reports its number, and keeps the turns on both sides', async () => {
    const lines = clean.split('\n');
    lines[3] = lines[3]!.slice(0, 50);
    const { conversation, skipped } = await openText(`\n${lines.join('\n')}{"type":"user","uuid":"u"}\n`);
    expect(skipped).toEqual([
      { line: 5, reason: 'It is not a complete JSON object.' },
      { line: 8, reason: 'It is a message with no content.' },
    ]);
    expect(shape(conversation)).toEqual([1, 2, 3, 4]);
  });

  it('rescues the entry that follows a stump', async () => {
    const { conversation, skipped } = await openText(clean.replace('\n', '\n{"parentUuid":"a","mess'));
    expect(skipped).toMatchObject([{ line: 2 }]);
    expect(conversation.turns).toHaveLength(5);
  });

  it.each([
    ['an empty file', ''],
    ['prose', 'Dear diary\n'.repeat(5_000)],
    ['other JSON lines', '{"type":"user","name":"x"}\n'],
    ['binary data', Buffer.alloc(10_000, 0xfe)],
  ])('refuses %s', (_name, text) => expect(openText(text)).rejects.toThrow(/is not a Claude Code transcript.*Choose/));

  it('refuses a missing file, a folder and a file over the limit', async () => {
    await expect(Transcript.open(join(scratchFolder(), 'gone.jsonl'))).rejects.toThrow('no such file');
    await expect(Transcript.open(scratchFolder())).rejects.toThrow('is not a file');
    const path = chat().write();
    truncateSync(path, 2 ** 30 + 1);
    await expect(Transcript.open(path)).rejects.toThrow('limit of 1 GB');
  });
});

it('reports a message of an unknown type, which makes no turn', async () => {
  const builder = chat();
  builder.entries[3]!.type = 'Assistant';
  builder.unlinked({ type: 'api-request-blob', message: { role: 'user', content: 'Logged.' } });
  const { skipped } = await Transcript.open(builder.write());
  expect(skipped).toEqual([{ line: 4, reason: 'It is a message whose type is neither "user" nor "assistant".' }]);
});

describe('a file that begins in mid-conversation', () => {
  it('counts the turns that it lacks in its first, which a squash can free, and not as system prompt', async () => {
    const builder = new TranscriptBuilder();
    builder.promptTokens = 300_000;
    const { conversation } = await Transcript.open(builder.read('a.ts').read('b.ts').answer('Done.').write());
    expect(conversation.baseTokens).toBe(30_000);
    expect(conversation.turn(1).tokens).toBeGreaterThan(270_000);
    expect(conversation.turn(2).tokens).toBeLessThan(1_000);
  });
});
