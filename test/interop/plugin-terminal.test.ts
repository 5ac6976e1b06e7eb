import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { afterEach, beforeAll, beforeEach, expect, it } from 'vitest';
import { engineOf } from '../../src/cli/opening';
import { inOneGo } from '../../src/conversation/long-work';
import { basisOfRequest, Heartbeat, PluginAnswer, pluginFiles } from '../../src/plugin-protocol';
import { prepare, unlessRefused } from '../../src/rewrite/prepare';
import { Transcript } from '../../src/transcripts/transcript';
import { ClaudeCode, type WireBlock, type WireRequest } from './claude-code';
import { buildPlugin, Terminal, until } from './plugin-client';
import { expectTimeline } from './plugin-timeline';
import {
  asksForSummary,
  blocks,
  call,
  callIds,
  committedWork,
  FIRST_TASK,
  MAY_WORK,
  NEXT_TASK,
  plain,
  read,
  say,
  scope,
  textOf,
  thought,
} from './plugin-wire';

const ASIDE = 'And never touch the vendor folder.';

let plugin: string;
let client: ClaudeCode;
let terminal: Terminal | undefined;
let id: string;
let path: string;

beforeAll(async () => void (plugin = await buildPlugin()));
beforeEach(async () => {
  client = await ClaudeCode.start();
  client.variables.DISABLE_AUTO_COMPACT = undefined;
  path = client.transcriptPath((id = randomUUID()));
});
afterEach(async () => {
  await close();
  client.stop();
});

const open = async (...flags: string[]) =>
  (terminal = await Terminal.open(client, '--plugin-dir', plugin, '--session-id', id, ...flags));
const reads = (...names: string[]) => names.map((name) => [thought(), read(client, name)]);
const last = () => client.requests.at(-1)!;
const times = (request: WireRequest, text: string) => textOf(request).split(text).length - 1;
const prompts = async () =>
  (await Transcript.open(path)).conversation.turns.flatMap(({ kind, event }) => (kind === 'prompt' ? event.title : []));

async function close() {
  await terminal?.close();
  terminal = undefined;
}

/** A reply that comes only once the user has typed something. */
const afterTyping = (text: string, reply: WireBlock[]) => async () => {
  await terminal!.enter(text);
  await terminal!.shows(/queued/i);
  return reply;
};

async function ask(prompt: string) {
  const answer = `Answer ${randomUUID()}`;
  client.script.push([say(answer)]);
  await terminal!.enter(prompt);
  await terminal!.shows(new RegExp(answer));
}

it('the model squashes, and carries on with nobody typing; a prompt from mid-turn survives', async () => {
  const squash = scope(3);
  await open();
  client.script.push(
    ...reads('a'),
    afterTyping(ASIDE, reads('b')[0]!),
    ...reads('c'),
    [thought(), squash],
    ...reads('d'),
  );
  await ask('Look around.');
  await terminal!.shows(/Applied the squash of turns 3–6.*\/squash undo/);
  await close();

  const { requests } = client;
  expect(requests).toHaveLength(6);
  const [before, after, final] = requests.slice(3) as [WireRequest, WireRequest, WireRequest];
  expect(after.system).toEqual(before.system);
  expect(after.tools).toEqual(before.tools);
  const cut = requests[1]!.messages.length;
  expect(plain(after).slice(0, cut)).toEqual(plain(before).slice(0, cut));
  expect(callIds(after)).toEqual(['toolu_a', squash.id]);
  expect(times(after, ASIDE)).toBe(1);
  expect(blocks(after).find(({ text }) => /Carry on with the task/.test(String(text)))!.text).toMatch(
    /squashline plugin/,
  );
  expect(await prompts()).toEqual(['Look around.', ASIDE]);
  await expectTimeline(path, final);

  for (const flags of [[], ['--plugin-dir', plugin]]) {
    const [resumed] = await client.run(...flags, '--resume', id, '--no-session-persistence', '-p', 'Go on.');
    expect(plain(resumed!).slice(0, final.messages.length)).toEqual(plain(final));
  }
});

it('a model whose squashes keep failing is refused, until the user prompts again', async () => {
  const broken = await buildPlugin();
  const hooks = `${broken}/hooks/register.js`;
  writeFileSync(hooks, readFileSync(hooks, 'utf8').replace('session.compact(clientOf($), e,', 'e.no.such.field ?? $&'));
  terminal = await Terminal.open(client, '--plugin-dir', broken);
  client.script.push(...reads('a', 'b'), [scope(2)], [scope(2)], [scope(2)], [scope(2)]);
  await ask('Look around.');
  expect([times(last(), 'Carry on with the task from'), times(last(), 'keeps failing')]).toEqual([2, 3]);
  client.script.push([scope(2)]);
  await ask('Try again.');
  expect(times(last(), 'Carry on with the task from')).toBe(3);
});

it('a mid-turn prompt just after the range stays, and so does one typed during the call', async () => {
  await open();
  client.script.push(...reads('a'), afterTyping(ASIDE, reads('b')[0]!), ...reads('c'));
  client.script.push(afterTyping('Be brief.', [scope(2, 3)]), [say('Briefly done.')]);
  await terminal!.enter('Look around.');
  await terminal!.shows(/Applied the squash of turns 2–3/);
  await terminal!.shows(/Briefly done/);
  await ask('Go on.');
  expect(textOf(last())).not.toContain('The content of b');
  expect([times(last(), ASIDE), times(last(), 'Be brief.')]).toEqual([1, 1]);
  await close();
  expect(await prompts()).toEqual(['Look around.', ASIDE, 'Be brief.', 'Go on.']);
  await expectTimeline(path, last());
});

it('/squash says what it did, and /squash undo takes it back', async () => {
  await open(...MAY_WORK, '--permission-mode', 'acceptEdits');
  client.script.push(...committedWork(client));
  await terminal!.enter(FIRST_TASK);
  await terminal!.shows(/written and committed/);
  await ask(NEXT_TASK);
  const sent = client.requests.length;
  await terminal!.enter('/squash');
  await terminal!.shows(/no model is called[^]*Applied the squash[^]*\/squash undo/);
  expect(terminal!.screen.match(/The context goes from/g)).toHaveLength(1);
  await ask('Go on.');
  expect(textOf(last())).not.toContain('The content of a');
  await terminal!.enter('/squash undo');
  await terminal!.shows(/Took back the squash/);
  await ask('And on.');
  await close();
  expect(client.requests).toHaveLength(sent + 2);
  expect(textOf(last())).toContain('The content of a');
  await expectTimeline(path, last());
});

it('/rewind shows in the timeline at once, and /squash then works on what is left', async () => {
  await open();
  for (const name of ['a', 'b', 'c']) {
    client.script.push([read(client, name, 10_000)]);
    await ask(`New task: explain ${name}.`);
  }
  await terminal!.enter('/rewind');
  await terminal!.shows(/❯ \(current\)/);
  terminal!.press('Up');
  await terminal!.shows(/ {2}❯ New task: explain c/);
  terminal!.press('Enter');
  await terminal!.shows(/Restore conversation/);
  terminal!.press('Enter');
  await until(async () => (await Transcript.open(path)).conversation.context.length === 6);
  terminal!.press('C-u');
  await terminal!.enter('/squash 20k');
  await terminal!.shows(/Applied the/);
  await ask('Go on.');
  await close();
  expect(textOf(last())).not.toMatch(/explain c|The content of a/);
  await expectTimeline(path, last());
});

it("a comment that comes with an approval is a turn, and the model's labels count it", async () => {
  await open();
  const write = call('Write', { file_path: `${client.project}/new.ts`, content: 'export {};' });
  // The plugin reads the transcript while the model writes.
  const slowly = (reply: WireBlock[]) => () => sleep(1_000, reply);
  client.script.push(...reads('a'), [write], ...reads('b', 'c').map(slowly), [say('All written.')]);
  await terminal!.enter('Write it.');
  await terminal!.shows(/tab to amend/);
  terminal!.press('Tab');
  await terminal!.shows(/Yes, and/);
  await terminal!.enter(ASIDE);
  await terminal!.shows(/All written/);
  await close();
  expect(await prompts()).toEqual(['Write it.', ASIDE]);
  await expectTimeline(path, last());
});

it('under managed settings, /squash gives the reason and offers the copy', async () => {
  await open('--managed-settings', '{"permissions":{"deny":["WebFetch"]}}');
  client.script.push(...reads('a', 'b'), [scope(2)]);
  await ask('Look around.');
  await terminal!.enter('/squash 1k');
  await terminal!.shows(/Nothing was squashed.*managed settings[^]*squashline rebase/);
  expect(client.requests.map(asksForSummary)).toEqual([false, false, false, false]);
});

it("the editor's requests are carried out as previewed, and stale ones never", async () => {
  const files = pluginFiles(path);
  await open();
  client.script.push(...reads('a', 'b', 'c'));
  await ask('Look around.');
  const heartbeat = () => Heartbeat.parse(JSON.parse(readFileSync(files.heartbeat, 'utf8')));
  await until(() => existsSync(files.heartbeat) && !heartbeat().isRunning);
  expect(heartbeat()).toMatchObject({ window: 1_000_000, advisorMode: 'suggest' });
  expect(statSync(files.heartbeat).mode & 0o077).toBe(0);
  mkdirSync(files.inbox, { mode: 0o700 });

  async function request(fields: object) {
    const id = randomUUID();
    const body = { id, instance: heartbeat().instance, expiresAt: Date.now() + 60_000, ...fields };
    writeFileSync(`${files.inbox}/.draft`, JSON.stringify(body));
    renameSync(`${files.inbox}/.draft`, `${files.inbox}/${id}.json`);
    const answer = () => PluginAnswer.parse(JSON.parse(readFileSync(`${files.answers}/${id}.json`, 'utf8')));
    await until(() => existsSync(`${files.answers}/${id}.json`) && answer().state !== 'waiting');
    return answer();
  }
  const transcript = await Transcript.open(path);
  const wish = { type: 'squash', from: 2, to: 3, author: 'user', summary: 'Typed in the editor.' } as const;
  const { cuts } = unlessRefused(inOneGo(prepare(engineOf(transcript), [wish]))).event;
  const rewrite = { type: 'rewrite', cuts, basis: basisOfRequest(transcript.conversation) };
  for (const stale of [{ instance: 'earlier' }, { expiresAt: Date.now() - 1 }, { cuts: [] }])
    expect(await request({ ...rewrite, ...stale })).toMatchObject({ state: 'refused' });

  client.script.push([say('Written on a click.')]);
  expect(await request({ type: 'summary', instruction: 'Sum up.' })).toMatchObject({ summary: 'Written on a click.' });
  expect(await request(rewrite)).toEqual({ state: 'applied' });
  expect(await request(rewrite)).toMatchObject({ state: 'refused', problem: expect.stringContaining('changed first') });
  await ask('Go on.');
  await close();
  expect(client.requests).toHaveLength(6);
  const { conclusions } = await expectTimeline(path, last());
  expect(conclusions.map(({ squash }) => squash.body)).toEqual(cuts.map((cut) => cut.type === 'squash' && cut.body));
  expect(textOf(last())).toContain('Typed in the editor.');
  expect(existsSync(files.heartbeat)).toBe(false);
});

it('ten squashes in a row, one taken back, and one more after /clear', async () => {
  await open();
  for (let round = 0; round < 10; round++) client.script.push(...reads(`a${round}`), [scope(2 + round * 2)]);
  await ask('Look around.');
  expect(client.requests).toHaveLength(21);
  expect((await expectTimeline(path, last())).conclusions).toHaveLength(10);

  await terminal!.enter('/squash undo');
  await terminal!.shows(/Took back the squash of turns 20–21/);
  client.script.push([scope(20, 21)]);
  await ask('Go on.');
  expect(textOf(last())).toContain('The content of a9');
  expect(textOf(last())).toContain('left as they are');
  expect((await expectTimeline(path, last())).conclusions).toHaveLength(9);

  await terminal!.enter('/clear');
  await until(() => !terminal!.screen.includes('Go on.'));
  const squash = scope(2);
  client.script.push(...reads('b'), [squash]);
  await ask('Look again.');
  expect(callIds(last())).toEqual([squash.id]);
  expect(client.requests.filter(asksForSummary)).toEqual([]);
});
