import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { diskFiles } from '../../src/agent/tools/files/text-files';
import { applyRevert, planRevert } from '../../src/agent/tools/revert/revert';
import { messagesOf } from '../../src/conversation/messages';
import { continueHere } from '../../src/host/actions';
import { editPrompt, retry } from '../../src/host/send';
import { turnRow } from '../../src/host/sidebar/rows';
import { recordRevert, undoOrRedo } from '../../src/open/changes';
import { answer, call, Harness, largeFiles, readParts } from '../support/harness';
import { TranscriptBuilder } from '../support/transcript-builder';

async function explored(options: Parameters<typeof Harness.start>[0] = {}) {
  const h = await Harness.start({ files: largeFiles(4), ...options });
  await h.say('Make it.', ...readParts(1, 2, 3), call('write', { path: 'new.ts', content: 'export {};\n' }), answer());
  return h;
}

async function revert(h: Harness) {
  const plan = await planRevert(h.conversation, 1, diskFiles, h.workspace);
  recordRevert(h.host.current, 1, await applyRevert(plan, diskFiles, { overwrite: false }));
}

describe('a revert reaches the agent', () => {
  const TOLD = 'The user reverted the file edits';
  const LISTED = "new.ts (deleted by the user's revert";

  test('through /compact, and through a later squash of that', async () => {
    const h = await explored();
    await revert(h);
    for (const part of [3, 4]) {
      await h.say('/compact');
      await h.post({ type: 'apply', when: 'now' });
      await h.say('Go on.', ...readParts(part), answer());
      expect(h.lastSent).toContain(TOLD);
      expect(h.lastSent).toContain(LISTED);
      expect(h.lastSent).not.toContain('new.ts (+1');
    }
  });

  test.each(['redo', 'undo', 'Edit Prompt'])(
    'and so does a pinned note, after %s has taken their turn out',
    async (step) => {
      const h = await explored();
      if (step === 'Edit Prompt') await h.say('Bad.', { fault: 'badRequest' });
      else await h.squash({ from: 1, to: 6 });
      if (step === 'redo') undoOrRedo(h.host.current, 'undo');
      if (step === 'undo') await h.squash({ from: 1, to: 6 }, 'Edited.');
      await revert(h);
      await h.say('/pin Never touch legacy/');
      if (step === 'Edit Prompt') editPrompt(h.host);
      else undoOrRedo(h.host.current, step);
      await h.say('Go on.', ...readParts(4), answer());
      expect([TOLD, 'Never touch legacy/'].map((text) => h.lastSent.split(text).length - 1)).toEqual([1, 1]);
    },
  );

  test('through /handoff', async () => {
    const h = await explored();
    await revert(h);
    await h.say('/handoff');
    await h.post({ type: 'apply', when: 'now' });
    expect(readFileSync(join(h.workspace, 'HANDOFF.md'), 'utf8')).toMatch(/new\.ts \(deleted by[^]*The user reverted/);
  });

  test('through an edit of the conclusion that it follows, as a pinned note does', async () => {
    const h = await explored();
    await h.squash({ from: 1, to: 6 });
    await revert(h);
    await h.say('/pin Never touch legacy/');
    await h.squash({ from: 1, to: 6 }, 'Edited.');
    await h.say('Go on.');
    expect([TOLD, 'Never touch legacy/'].map((text) => h.lastSent.split(text).length - 1)).toEqual([1, 1]);
    expect(h.api.rejected).toEqual([]);
  });
});

test('a note after tool results is a block of its own, and the turn number is not', async () => {
  const h = await Harness.start({ files: largeFiles(1) });
  await h.say('Go.', () => (void h.say('/pin Use tabs'), readParts(1)[0]!), answer());
  expect(h.requests.at(-1)!.body.messages.at(-1).content).toMatchObject([
    { type: 'tool_result', content: [{}, { text: '[end of turn 2]' }] },
    { type: 'text', text: expect.stringContaining('Use tabs') },
  ]);
  expect(h.api.rejected).toEqual([]);
});

test('a /clear typed during a run is shown, and can be cancelled', async () => {
  const h = await explored();
  h.decide = undefined;
  const running = h.say('Run it.', call('bash', { command: 'touch a' }), answer('Ran.'));
  const question = await h.question();
  await h.say('And this.');
  await h.say('/clear');
  expect(h.state.queued).toEqual(['And this.', '/clear']);
  await h.post({ type: 'unqueue', index: 1 });
  question.answer({ allow: true });
  await running;
  expect(h.state.clearedThrough).toBe(0);
  expect(h.lastSent).toContain('And this.');
});

describe('a /clear that was typed behind a message', () => {
  async function queued() {
    const h = await explored();
    h.decide = undefined;
    const running = h.say('Run it.', call('bash', { command: 'touch a' }), answer('Ran.'), answer('Afresh.'));
    const question = await h.question();
    await h.say('Before the clear.');
    await h.say('/clear After the clear.');
    return { h, running, question };
  }

  test('waits for the answer to it', async () => {
    const { h, running, question } = await queued();
    question.answer({ allow: true });
    await running;
    const { turns, clearedThrough } = h.host.current.conversation;
    const titles = turns.slice(clearedThrough - 2).map(({ event }) => event.title);
    expect(titles).toEqual(['Before the clear.', 'Ran.', 'After the clear.', 'Afresh.']);
    expect(h.lastSent).not.toContain('Before the clear.');
  });

  test('is dropped by Stop, which hands the messages back', async () => {
    const { h, running } = await queued();
    await h.host.stop();
    await running;
    expect(h.state).toMatchObject({ clearedThrough: 0, queued: [] });
    expect(h.state.notice.text).toBe('Not done, since the message before it has no answer: /clear');
  });
});

test('Stop marks its turn, across a reload, and sends nothing more for it', async () => {
  const h = await Harness.start();
  void h.say('Go.', { fault: 'stall', afterEvents: 1 });
  await vi.waitUntil(() => h.requests.length > 0, 30_000);
  const sent = JSON.stringify(messagesOf(h.conversation.context));
  await h.host.stop();
  await h.restart();
  expect(turnRow(h.conversation.turn(1)!, h.host.current.cache).stopped).toBe(true);
  expect(JSON.stringify(messagesOf(h.conversation.context))).toBe(sent);
});

test('an approval carries what the agent said beside the call', async () => {
  const h = await Harness.start();
  h.decide = undefined;
  void h.say('Go.', call('bash', { command: 'rm audit.log' }, { text: 'Deleting this loses the audit trail.' }));
  expect((await h.question()).approval.remark).toBe('Deleting this loses the audit trail.');
});

test('a notice about an undo ends with the next squash', async () => {
  const h = await explored();
  await h.squash({ from: 2, to: 3 });
  undoOrRedo(h.host.current, 'undo');
  h.host.tell('Undid the squash.', { label: 'Redo', command: 'redo' });
  expect(h.state.notice).not.toBeNull();
  await h.squash({ from: 3, to: 4 });
  expect(h.state.notice).toBeNull();
});

test('Retry stays on offer after the squash that an error advised', async () => {
  const h = await explored();
  await h.say('Bad.', { fault: 'badRequest' });
  await h.squash({ from: 2, to: 4 });
  expect(h.state.notice!.actions[0]!.command).toBe('retry');
});

test('an Apply that waits for the turn is not pushed aside by another preview', async () => {
  const h = await explored();
  h.decide = undefined;
  const running = h.say('Run it.', call('bash', { command: 'touch a' }));
  const question = await h.question();
  await h.squash({ from: 2, to: 3 });
  await h.post({ type: 'preview', range: { from: 4, to: 5 } });
  expect(h.state.notice!.text).toContain('turns 2–3 lands when this turn ends');
  question.answer({ allow: true });
  await running;
  expect(h.state.conclusions).toMatchObject([{ from: 2, to: 3 }]);
});

test('the picture leaves out a squash that was undone, and keeps one that a later squash took in', async () => {
  const h = await explored();
  await h.squash({ from: 2, to: 3 });
  await h.say('More.');
  await h.squash({ from: 2, to: 4 });
  await h.say('More.');
  const drawn = async () => {
    const points = await h.ask('picture', {});
    return [
      points.filter(({ squash }) => squash).map(({ turn }) => turn),
      points.some(({ tokens }) => tokens.conclusions > 0),
    ];
  };
  expect(await drawn()).toEqual([[6, 8], true]);
  undoOrRedo(h.host.current, 'undo');
  expect(await drawn()).toEqual([[6], true]);
  undoOrRedo(h.host.current, 'undo');
  expect(await drawn()).toEqual([[], false]);
});

test('the picture leaves out a squash that a rewind took away', async () => {
  const h = await explored();
  await h.squash({ from: 2, to: 6 });
  h.host.current.append({ type: 'rewind', at: 0, abandoned: [5, 6], revived: [] });
  expect((await h.ask('picture', {})).filter(({ squash, tokens }) => squash || tokens.conclusions)).toEqual([]);
});

test('a disk error under an open preview is a notice, and the text can still be applied', async () => {
  const h = await explored();
  await h.post({ type: 'preview', range: { from: 2, to: 4 } });
  await h.post({ type: 'editSummary', summary: 'Mine.' });
  const folder = join(h.root, 'storage/summaries');
  rmSync(folder, { recursive: true });
  writeFileSync(folder, '');
  await h.post({ type: 'pin', turn: 6 });
  expect(h.state).toMatchObject({
    preview: { summary: 'Mine.' },
    notice: { text: expect.stringContaining('Could not save the summary') },
  });
  await h.post({ type: 'apply', when: 'now' });
  expect(h.conversation.conclusions[0]!.squash.body.summary).toBe('Mine.');
});

describe('going on in another folder', () => {
  async function moved() {
    const h = await explored();
    const other = `${h.workspace}2`;
    mkdirSync(other);
    h.workspace = other;
    await h.restart();
    return h;
  }

  test('asks first, and a refusal stores and sends nothing', async () => {
    const h = await moved();
    const [events, requests] = [h.conversation.events.length, h.requests.length];
    h.decide = () => ({ allow: false });
    await h.say('Edit it.');
    expect([h.conversation.events.length, h.requests.length]).toEqual([events, requests]);
    expect(h.posted).toContainEqual({ type: 'handBack', text: 'Edit it.', images: [] });
  });

  test('a reload under the question keeps the message, and the log valid', async () => {
    const h = await moved();
    const open = h.host.current;
    open.append(open.recorder.reply([{ type: 'tool_use', id: 'open', name: 'read', input: { path: 'a' } }], 0));
    h.decide = undefined;
    void h.say('Edit it.');
    await h.question();
    await h.restart();
    expect(h.conversation.turns.at(-1)).toMatchObject({ event: { title: 'Edit it.' }, notes: [] });
    h.decide = () => ({ allow: true });
    await retry(h.host);
    expect([h.api.rejected, h.state.notice]).toEqual([[], null]);
  });

  test('asks once, and tells the agent', async () => {
    const h = await moved();
    const asked: string[] = [];
    h.decide = ({ subject }) => (asked.push(subject), { allow: true });
    await h.say('One.');
    await h.restart();
    await h.say('Two.');
    expect(asked).toEqual([h.workspace]);
    expect(h.lastSent).toContain(`Project folder: ${h.workspace}`);
  });

  test('asks after Continue Here too, which also keeps to the limit on images', async () => {
    const h = await Harness.start();
    const recorded = new TranscriptBuilder();
    const data = Buffer.from('GIF89a\x10\0\x10\0\0\0\0;', 'latin1').toString('base64');
    for (let n = 0; n < 25; n++)
      recorded.user([{ type: 'image', source: { type: 'base64', media_type: 'image/gif', data } }]).answer('Seen.');
    await h.host.openFile(recorded.write());
    await continueHere(h.host);
    const asked: string[] = [];
    h.decide = ({ tool }) => (asked.push(tool), { allow: true });
    await h.say('Go on.');
    expect(asked).toEqual(['folder']);
    expect(h.lastSent.match(/"type":"image"|An image was left out/g)).toEqual([
      ...Array(5).fill('An image was left out'),
      ...Array(20).fill('"type":"image"'),
    ]);
  });
});

test('a note pinned after a squash of a transcript opens that conclusion, and says until then that it is not sent', async () => {
  const h = await Harness.start();
  await h.host.openFile(
    new TranscriptBuilder().user('Look.').read('a.ts', 'const a = 1;\n'.repeat(2_000)).answer('Seen.').write(),
  );
  await h.squash({ from: 1, to: 3 });
  await h.say('/pin Never touch legacy/');
  expect(h.state).toMatchObject({ pins: [{ unsent: true }], preview: { from: 1, to: 3 } });
  await h.post({ type: 'apply', when: 'now' });
  expect(h.state.pins[0]!.unsent).toBeUndefined();
  expect(JSON.stringify(messagesOf(h.conversation.context))).toContain('Never touch legacy/');
});
