// What release 0.1.0 stored, and in `expected.json` what it made of each file. Never regenerate these fixtures.

import { cpSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import type { Conversation } from '../../src/conversation/conversation';
import { messagesOf } from '../../src/conversation/messages';
import { openAnyLog } from '../../src/host/open-any-log';
import { createLog } from '../../src/storage/log-file';
import { eventOf } from '../support/rewrites';
import { scratchFolder, scratchPath } from './support';

const FIXTURES = join(import.meta.dirname, '../fixtures/format-1');
const expected = JSON.parse(readFileSync(join(FIXTURES, 'expected.json'), 'utf8'));

function copied() {
  const folder = scratchFolder();
  cpSync(FIXTURES, folder, { recursive: true });
  return (name: string) => openAnyLog(join(folder, `${name}.jsonl`), join(folder, 'overlays'));
}

const sentBy = ({ context, contextTokens, pins, proposals, history }: Conversation) =>
  JSON.stringify({
    messages: messagesOf(context),
    key: context.at(-1)!.key,
    tokens: contextTokens,
    pins: [...pins.values()].map(({ turn, text }) => ({ turn, text })),
    proposals: proposals.size,
    canUndo: history.undo !== undefined,
    canUndoTwice: history.undo?.next !== undefined,
  });

test.each(['transcript', 'copy', 'continued'])('the %s opens whole and sends the same bytes', async (name) => {
  // The release offered an Undo in a copy, which has no turns to bring back.
  const canUndo = name !== 'copy' && expected[name].canUndo;
  expect(sentBy((await copied()(name)).conversation)).toBe(JSON.stringify({ ...expected[name], canUndo }));
});

test.each(['transcript', 'continued'])('the %s takes events of today, and reopens with both', async (name) => {
  const open = copied();
  const log = await open(name);
  log.append(eventOf({ type: 'restore', conclusion: log.conversation.conclusions.at(-1)!.id }));
  expect((await open(name)).conversation.conclusions).toMatchObject([{ squash: { author: 'client' } }]);
  log.append({ type: 'undo', at: 0 });
  expect(sentBy((await open(name)).conversation)).toBe(JSON.stringify(expected[name]));
});

test("a copy of an old log says that it has today's format", async () => {
  const { path } = createLog(scratchPath(), (await copied()('continued')).conversation.events);
  expect(JSON.parse(readFileSync(path, 'utf8').split('\n')[0]!).version).toBe(2);
});
