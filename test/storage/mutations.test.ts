import { readFileSync, writeFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, it } from 'vitest';
import { Conversation } from '../../src/conversation/conversation';
import { messagesOf } from '../../src/conversation/messages';
import { admit } from '../../src/storage/admission';
import { StorageError } from '../../src/storage/errors';
import { openLog, readLog } from '../../src/storage/log-file';
import { migrated } from '../../src/storage/migration';
import { scratchPath, titled, VERSION_1 } from './support';

const RUNS = { seed: 8, numRuns: 400 };
const original = readFileSync(VERSION_1);
const lines = original.toString().trimEnd().split('\n');
const index = (length: number) => fc.noBias(fc.nat(length - 1));

const oddValue = fc.oneof(
  fc.constantFrom(undefined, null, -1, 0.5, 1e300, 2 ** 53 - 1, '', '__proto__', 'squash', true, [], {}, [null]),
  fc.nat(12),
);

/** One value anywhere in a line, replaced or removed. */
function withValue(line: string, place: number, value: unknown) {
  const record = JSON.parse(line);
  const slots = (holder: any): [any, string][] =>
    holder && typeof holder === 'object'
      ? Object.keys(holder).flatMap((key) => [[holder, key], ...slots(holder[key])])
      : [];
  const all = slots(record);
  const [holder, key] = all[place % all.length]!;
  holder[key] = value;
  return JSON.stringify(record);
}

const changedValue = fc
  .tuple(index(lines.length), index(1_000), oddValue)
  .map(([at, place, value]) => `${lines.with(at, withValue(lines[at]!, place, value)).join('\n')}\n`);

const changedBytes = fc
  .tuple(index(original.length), fc.oneof(fc.nat(3), fc.nat(3_000)), fc.uint8Array({ maxLength: 3 }))
  .map(([at, cut, put]) => Buffer.concat([original.subarray(0, at), put, original.subarray(at + cut)]));

const movedLine = fc
  .tuple(index(lines.length), index(lines.length), fc.nat(1))
  .map(([from, to, cut]) => `${lines.toSpliced(from, cut).toSpliced(to, 0, lines[from]!).join('\n')}\n`);

it.each([
  ['a value', changedValue],
  ['bytes', changedBytes],
  ['the order of lines', movedLine],
])('gives a usable log or a clear error after a change to %s', async (_name, mutated) => {
  const path = scratchPath();
  const seen = new Set<string>();
  const property = fc.asyncProperty(mutated as fc.Arbitrary<string | Buffer>, async (content) => {
    writeFileSync(path, content);
    let journal;
    try {
      journal = await openLog(path);
      messagesOf(journal.conversation.context);
      JSON.stringify(journal.conversation.events);
    } catch (error) {
      expect(error).toBeInstanceOf(StorageError);
      expect((error as Error).message).toMatch(/at line \d+|not a Squashline log|has log format/);
      expect(readFileSync(path).equals(Buffer.from(content))).toBe(true);
      seen.add('error');
      return;
    }
    expect(Number.isFinite(journal.conversation.contextTokens)).toBe(true);
    journal.append(titled('More'));
    expect((await readLog(path)).events).toEqual(journal.conversation.events);
    seen.add('opened');
  });
  await fc.assert(property, RUNS);
  expect(seen).toEqual(new Set(['error', 'opened']));
});

it('admits no event that a conversation would refuse', () => {
  const events = lines.map((line) => migrated(JSON.parse(line)));
  let admitted = 0;
  const property = fc.property(
    index(lines.length),
    index(lines.length),
    index(1_000),
    oddValue,
    (end, at, place, value) => {
      const conversation = Conversation.from(events.slice(0, end + 1));
      const event = migrated(JSON.parse(withValue(lines[at]!, place, value)));
      try {
        admit(conversation, [event]);
      } catch (error) {
        expect(error).toBeInstanceOf(StorageError);
        return;
      }
      admitted++;
      conversation.apply(event);
      messagesOf(conversation.context);
    },
  );
  fc.assert(property, { ...RUNS, numRuns: 3_000 });
  expect(admitted).toBeGreaterThan(100);
});
