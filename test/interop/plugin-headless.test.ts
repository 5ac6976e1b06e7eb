import { randomUUID } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, beforeEach, describe, expect, it } from 'vitest';
import { Transcript } from '../../src/transcripts/transcript';
import { ClaudeCode, type WireRequest } from './claude-code';
import { buildPlugin, Hosted, until } from './plugin-client';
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
  resultOf,
  say,
  scope,
  textOf,
  thought,
} from './plugin-wire';

let plugin: string;
let client: ClaudeCode;
let id: string;
let path: string;

beforeAll(async () => void (plugin = await buildPlugin()));
beforeEach(async () => {
  client = await ClaudeCode.start();
  client.variables.DISABLE_AUTO_COMPACT = undefined;
  path = client.transcriptPath((id = randomUUID()));
});
afterEach(() => client.stop());

const start = (prompt: string, ...flags: string[]) =>
  client.run('--plugin-dir', plugin, '--session-id', id, ...flags, '-p', prompt);
const reads = (...names: string[]) => names.map((name) => [thought(), read(client, name)]);
const resumed = async (...flags: string[]) =>
  (await client.run(...flags, '--resume', id, '--no-session-persistence', '-p', 'Go on.')).at(-1)!;

describe('the model squashes', () => {
  it('a range, finishes its task, and resumes the same with or without the plugin', async () => {
    const squash = scope(3, undefined, 'b and c hold only filler.');
    const recall = call('mcp__squashline__recall', { query: 'The content of c' });
    client.script.push(...reads('a', 'b', 'c'), [thought(), squash], [recall], [say('All done.')]);
    const requests = await start('Look around.');
    expect(client.output.trim()).toBe('All done.');
    expect(requests).toHaveLength(6);

    const [before, after, last] = requests.slice(3) as [any, any, any];
    expect(after.system).toEqual(before.system);
    expect(after.tools).toEqual(before.tools);
    const cut = plain(requests[1]!).length;
    expect(plain(after).slice(0, cut)).toEqual(plain(before).slice(0, cut));
    expect(callIds(after)).toEqual(['toolu_a', squash.id]);
    expect(textOf(after)).not.toContain('The content of b');
    expect(resultOf(after, squash)).toMatch(/\bb\b.*\bc\b/);
    expect(resultOf(last, recall)).toContain('Turn 4');
    const { conclusions } = await expectTimeline(path, last);
    expect(conclusions).toMatchObject([{ from: 3, to: 5, squash: { author: 'agent' } }]);

    for (const flags of [[], ['--plugin-dir', plugin]])
      expect(plain(await resumed(...flags)).slice(0, last.messages.length)).toEqual(plain(last));
  });

  it('ten times in one run, and the timeline lists what is sent', async () => {
    for (let round = 0; round < 10; round++)
      client.script.push(...reads(...['a', 'b', 'c', 'd'].map((name) => name + round)), [scope(3 + round * 5)]);
    client.script.push([say('All done.')]);
    const requests = await start('Look around.');
    expect(client.output.trim()).toBe('All done.');
    expect(requests).toHaveLength(51);
    expect((await expectTimeline(path, requests.at(-1)!)).conclusions).toHaveLength(10);
    expect(plain(await resumed()).slice(0, requests.at(-1)!.messages.length)).toEqual(plain(requests.at(-1)!));
  });

  it('beside another call, and in the middle, where later turns lose only their thinking', async () => {
    const [tail, middle] = [scope(4), scope(2, 3)];
    client.script.push(...reads('a', 'b', 'c'), [thought(), say('Tidying.'), tail, read(client, 'd')]);
    client.script.push(...reads('e', 'f', 'g'), [middle], [say('All done.')]);
    const last = (await start('Look around.')).at(-1)!;
    expect(callIds(last).slice(1)).toEqual([tail.id, 'toolu_d', 'toolu_e', 'toolu_f', 'toolu_g', middle.id]);
    expect(blocks(last).filter(({ type }) => type === 'thinking')).toEqual([]);
    expect(textOf(last)).toContain('Tidying.');
    await expectTimeline(path, last);
  });

  it('in the middle and over prompts, and then the turns that follow that conclusion', async () => {
    const host = new Hosted(client, '--plugin-dir', plugin, '--session-id', id);
    for (const name of ['a', 'b', 'c', 'd']) {
      client.script.push(...reads(name));
      await host.ask('Continue.');
    }
    client.script.push([scope(2, 6)], ...reads('e', 'f', 'g', 'h'), [scope(7, 9)], ...reads('i', 'j', 'k', 'l'));
    client.script.push([scope(14, 17)]);
    await host.ask('Tidy up.');
    await host.close();
    const last = client.requests.at(-1)!;
    expect((await expectTimeline(path, last)).conclusions).toHaveLength(3);
    expect(
      textOf(last)
        .match(/The content of \w/g)!
        .map((text) => text.at(-1)),
    ).toEqual(['d', 'h', 'i', 'j', 'k', 'l']);
    expect(textOf(last).match(/Continue\./g)).toHaveLength(4);
  });

  it('the turn on which a new prompt and the news of a job ride, and both reach it', async () => {
    // A slow hook of the user's lets the call's result reach the transcript before they do.
    const settings = JSON.stringify({
      hooks: { PostToolBatch: [{ hooks: [{ type: 'command', command: 'sleep 1' }] }] },
    });
    const flags = ['--allowedTools', 'Bash', '--settings', settings];
    const host = new Hosted(client, '--plugin-dir', plugin, '--session-id', id, ...flags);
    const job = call('Bash', { command: 'until [ -e go ]; do sleep 0.1; done', run_in_background: true });
    client.script.push(...reads('a', 'b'), [job], async () => {
      writeFileSync(join(client.project, 'go'), '');
      host.write('Never touch the vendor folder.');
      await until(() => host.events.some(({ subtype }) => subtype === 'task_notification'));
      return [scope(2)];
    });
    await host.ask('Look around.');
    await host.close();
    const last = client.requests.at(-1)!;
    expect(textOf(last)).not.toContain('The content of a');
    expect(textOf(last).match(/vendor folder|<task-notification>/g)).toEqual(['vendor folder', '<task-notification>']);
    const { turns } = await expectTimeline(path, last);
    expect(turns.filter(({ kind }) => kind === 'prompt')).toHaveLength(2);
  });

  it('in quick succession, and the run is not ended for thrashing', async () => {
    for (let round = 0; round < 5; round++) client.script.push(...reads(`a${round}`), [scope(2 + round * 2)]);
    client.script.push(...reads('x', 'y', 'z', 'w'), [say('All done.')]);
    const requests = await start('Look around.');
    expect(client.output.trim()).toBe('All done.');
    expect(requests.filter(asksForSummary)).toEqual([]);
    expect((await expectTimeline(path, requests.at(-1)!)).conclusions).toHaveLength(5);
  });
});

describe('nothing is squashed or summarized, and the run goes on', () => {
  async function refused(run: () => Promise<unknown>, why: RegExp) {
    client.script.push(...reads('a', 'b'), [scope(2)], ...reads('c'), [say('All done.')]);
    await run();
    const { requests, output } = client;
    expect(output.trim()).toBe('All done.');
    expect(requests).toHaveLength(5);
    expect(textOf(requests.at(-1)!)).toMatch(why);
    expect(textOf(requests.at(-1)!)).toContain('The content of b');
  }

  it('under managed settings', () =>
    refused(
      () => start('Go.', '--managed-settings', '{"permissions":{"deny":["WebFetch"]}}'),
      /managed settings.*squashline rebase/,
    ));

  it('with a hook that throws', async () => {
    const broken = await buildPlugin();
    const hooks = join(broken, 'hooks/register.js');
    const source = readFileSync(hooks, 'utf8');
    writeFileSync(hooks, source.replace('session.compact(clientOf($), e,', 'e.no.such.field ?? $&'));
    await refused(() => client.run('--plugin-dir', broken, '-p', 'Go.'), /squashed nothing after all/);
  });

  it('with auto-compaction off', () => {
    client.variables.DISABLE_AUTO_COMPACT = '1';
    return refused(() => start('Go.'), /headless run can squash only/);
  });

  it('on a model for which the client ignores the threshold', () =>
    refused(() => start('Go.', '--model', 'claude-haiku-4-5'), /squashed nothing after all/));

  it('with no transcript', () => refused(() => start('Go.', '--no-session-persistence'), /no transcript/));

  it('in manual mode, where nobody can approve', () => {
    const settings = { pluginConfigs: { squashline: { options: { advisorMode: 'manual' } } } };
    return refused(() => start('Go.', '--settings', JSON.stringify(settings)), /manual mode/);
  });

  it('in a subagent', async () => {
    const squash = scope(1);
    const task = { description: 'Look', prompt: 'Look.', subagent_type: 'general-purpose', run_in_background: false };
    client.script.push([call('Agent', task)], ...reads('a'), [squash], [say('Looked.')], [say('All done.')]);
    const requests = await start('Go.');
    expect(resultOf(requests[3]!, squash)).toContain('subagent');
    expect(textOf(requests[3]!)).not.toContain('end of turn');
    expect(requests).toHaveLength(5);
  });
});

describe('commands', () => {
  beforeEach(async () => {
    client.script.push(...committedWork(client));
    await start(FIRST_TASK, ...MAY_WORK);
    client.script.push(...reads('g'), [say('So does g.')]);
    await client.run('--plugin-dir', plugin, '--resume', id, '-p', NEXT_TASK);
  });

  it('/squash and /squash undo work under a host', async () => {
    const host = new Hosted(client, '--plugin-dir', plugin, '--resume', id);
    await host.send('/squash lots', /A target is a number/);
    await host.send('/cost', /./);
    await host.send('/squash', /\/squash undo/);
    await until(
      () => /Applied/.test(host.told),
      () => JSON.stringify(host.events),
    );
    await host.ask('Go on.');
    expect(textOf(client.requests.at(-1)!)).not.toContain('The content of a');
    await expectTimeline(path, client.requests.at(-1)!);
    await host.send('/squash undo', /Taking back/);
    await until(
      () => /Took back/.test(host.told),
      () => host.told,
    );
    await host.ask('And on.');
    await host.close();
    expect(client.requests).toHaveLength(2);
    expect(textOf(client.requests[1]!)).toContain('The content of a');
    expect((await expectTimeline(path, client.requests[1]!)).conclusions).toEqual([]);
  });

  it('/squash works as the whole of a run', async () => {
    expect(await client.run('--plugin-dir', plugin, '--resume', id, '-p', '/squash')).toEqual([]);
    expect(textOf(await resumed())).not.toContain('The content of a');
  });

  it('/handoff writes the file, and keeps an earlier one', async () => {
    writeFileSync(join(client.project, 'HANDOFF.md'), 'Mine.');
    expect(await client.run('--plugin-dir', plugin, '--resume', id, '-p', '/handoff')).toEqual([]);
    expect(client.output).toContain('HANDOFF-1.md');
    expect(readFileSync(join(client.project, 'HANDOFF-1.md'), 'utf8')).toBe('Mine.');
    expect(readFileSync(join(client.project, 'HANDOFF.md'), 'utf8')).toContain(FIRST_TASK);
  });

  it("the client's /compact gains the ledger, which is no prompt", async () => {
    client.script.push([say('<summary>What the client kept.</summary>')]);
    const requests = await client.run('--plugin-dir', plugin, '--resume', id, '-p', '/compact');
    expect(requests.map(asksForSummary)).toEqual([true]);
    const after = await resumed();
    expect(textOf(after)).toMatch(/What the client kept.*not a message from the user.*Write the parser/);
    const { turns } = await expectTimeline(path, after);
    expect(turns.filter(({ kind }) => kind === 'prompt').map(({ event }) => event.title)).toEqual([
      FIRST_TASK,
      NEXT_TASK,
      '/compact',
    ]);
  });

  it("the client's summary and the ledger outlast a squash of the turns that it kept", async () => {
    client.script.push([say('<summary>What the client kept.</summary>')]);
    await client.run('--plugin-dir', plugin, '--resume', id, '-p', '/compact');
    const first = (await Transcript.open(path)).conversation.conclusions[0]!.to + 1;
    client.script.push(...reads('h', 'i'), [scope(first)], [say('All done.')]);
    const last = (await client.run('--plugin-dir', plugin, '--resume', id, '-p', 'Go on.')).at(-1)!;
    expect(textOf(last)).toMatch(/What the client kept.*not a message from the user/);
    expect(textOf(last)).not.toContain('The content of h');
    await expectTimeline(path, last);
  });

  it('auto-compaction squashes what is concluded, and summarizes nothing', async () => {
    client.variables.CLAUDE_AUTOCOMPACT_PCT_OVERRIDE = '3.5';
    const requests = await client.run('--plugin-dir', plugin, '--resume', id, '-p', 'Go on.');
    expect(requests.map(asksForSummary)).toEqual([false]);
    expect(textOf(requests[0]!)).not.toContain('The content of a');
    expect(textOf(requests[0]!)).toContain('Go on.');
    await expectTimeline(path, requests[0]!);
  });
});

describe('the advisor', () => {
  const inMode = (advisorMode: string) => [
    '--settings',
    JSON.stringify({ pluginConfigs: { squashline: { options: { advisorMode } } } }),
  ];
  const hints = (request: WireRequest) => blocks(request).filter(({ text }) => /discard_from \d/.test(String(text)));

  async function twoTasks(mode: string) {
    const host = new Hosted(client, '--plugin-dir', plugin, '--session-id', id, ...MAY_WORK, ...inMode(mode));
    const first = committedWork(client, 8_000);
    // With its edit first, the task has no exploration that would earn a hint of its own.
    first.unshift(...first.splice(-3, 1));
    const second = Array.from({ length: 40 }, (_, n) => [read(client, `page${n}`, 1_500)]);
    // The advisor works beside the model, so the second task reads enough to count as new, and goes on until it speaks.
    const reply = (request: WireRequest) => {
      if (/Write a summary that will stand/.test(JSON.stringify(request.messages.slice(-2))))
        return [say('Summed up by the model.')];
      const isOver = second.length < 32 && host.told !== '';
      return first.shift() ?? (isOver ? undefined : second.shift()) ?? [say('Documented.')];
    };
    client.script.push(...Array.from({ length: 60 }, () => reply));
    await host.send(FIRST_TASK, /committed/);
    const inOpenWork = client.requests.slice(0, -1);
    await host.send(NEXT_TASK, /Documented/);
    await host.close();
    expect(inOpenWork.flatMap(hints)).toEqual([]);
    expect(client.requests.filter(asksForSummary)).toEqual([]);
    return { told: host.told, last: client.requests.at(-1)! };
  }

  it('suggests once, to the user and to the model', async () => {
    const { told, last } = await twoTasks('suggest');
    expect(told).toMatch(/^Turns 1–\d+ .*% of the window.*"\/squash"[^\n]*$/);
    expect(hints(last)).toHaveLength(1);
    expect(textOf(last)).toContain('The content of a');
  });

  it('gives the model no hint in manual mode', async () => {
    const { told, last } = await twoTasks('manual');
    expect(told).toContain('/squash');
    expect(hints(last)).toEqual([]);
  });

  it('squashes by itself in automatic mode', async () => {
    const { told, last } = await twoTasks('automatic');
    expect(told).toContain('/squash undo');
    expect(textOf(last)).toContain('Summed up by the model.');
    expect(textOf(last)).not.toContain('The content of a');
    await expectTimeline(path, last);
  });
});

it('passes validation, installs from its folder, and adds little to the prompt', async () => {
  await client.run('plugin', 'validate', join(plugin, '.claude-plugin/plugin.json'));
  expect(client.output).toContain('Validation passed');
  const [bare] = await client.run('-p', 'Hello.');
  await client.run('plugin', 'marketplace', 'add', plugin);
  await client.run('plugin', 'install', 'squashline@squashline');
  const [plugged] = await client.run('-p', 'Hello.');
  const size = ({ system, tools, messages }: WireRequest) => JSON.stringify([system, tools, messages]).length;
  expect(JSON.stringify(plugged!.tools)).toContain('mcp__squashline__compact_scope');
  expect(size(plugged!) - size(bare!)).toBeLessThan(2_500);
});
