import fs from 'node:fs';
import { dirname } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { ChangedElsewhereError } from '../../src/storage/errors';
import { createLog, openLog, readLog } from '../../src/storage/log-file';
import { RecordFile } from '../../src/storage/record-file';
import { scratchPath, shortEvents, titled } from './support';

const events = shortEvents();
const realWrite = fs.writeSync;
const failure = (code: string) => Object.assign(new Error(code), { code, syscall: 'write' });

async function open(path: string) {
  const records: unknown[] = [];
  return { file: await RecordFile.readIfPresent({ path }, (record) => records.push(record)), records };
}

afterEach(() => vi.restoreAllMocks());

it('makes a missing file on the first append, and not before', async () => {
  const path = scratchPath();
  const { file } = await open(path);
  expect(fs.existsSync(path)).toBe(false);
  file.append([{ a: 1 }]);
  file.append([{ b: { x: 1, body: 2 }, body: [3] }]);
  expect((await open(path)).records).toEqual([{ a: 1 }, { b: { x: 1, body: 2 }, body: [3] }]);
});

describe('after a crash', () => {
  it('holds all of a batch or none, wherever the write was cut, and keeps what was cut aside', async () => {
    const path = scratchPath();
    const first = { n: 1 };
    const batch = [{ n: 2, body: { text: 'é😀}' } }, { n: 3 }, { n: 4, body: { a: {} } }];
    const file = RecordFile.create(path, [first]);
    const start = fs.statSync(path).size;
    file.append(batch);
    const whole = fs.readFileSync(path);

    for (let size = start + 1; size <= whole.length; size++) {
      fs.writeFileSync(path, whole.subarray(0, size));
      fs.writeFileSync(`${path}.torn`, '');
      const survives = size >= whole.length - 1;
      const kept = survives ? [first, ...batch] : [first];
      const reopened = await open(path);
      expect(reopened.records).toEqual(kept);
      expect(fs.statSync(path).size).toBe(size);

      reopened.file.append([{ n: 5 }]);
      expect((await open(path)).records).toEqual([...kept, { n: 5 }]);
      const aside = survives ? [] : [...whole.subarray(start, size), 0x0a];
      expect([...fs.readFileSync(`${path}.torn`)]).toEqual(aside);
    }
  });

  it('passes over the zeros that a power cut can leave', async () => {
    const path = scratchPath();
    createLog(path, events);
    fs.appendFileSync(path, Buffer.alloc(4096));
    (await openLog(path)).append(titled('Back'));
    expect((await readLog(path)).events).toEqual([...events, titled('Back')]);
  });
});

describe('on a failing disk', () => {
  it('takes back half a write when the disk fills, and carries on once there is room', async () => {
    const path = scratchPath();
    const journal = createLog(path, events.slice(0, 2));
    const before = fs.readFileSync(path);
    vi.spyOn(fs, 'writeSync')
      .mockImplementationOnce((fd, bytes: any) => realWrite(fd, bytes, 0, bytes.length - 1))
      .mockImplementationOnce(() => {
        throw failure('ENOSPC');
      });
    expect(() => journal.append(...events.slice(2))).toThrow(/the disk is full\. Free some space/);
    expect(journal.conversation.events).toHaveLength(2);
    expect(fs.readFileSync(path)).toEqual(before);
    journal.append(...events.slice(2));
    expect((await readLog(path)).events).toEqual(events);
  });

  it('leaves no file when a new log does not fit', () => {
    const path = scratchPath();
    vi.spyOn(fs, 'writeFileSync').mockImplementation(() => {
      throw failure('ENOSPC');
    });
    expect(() => createLog(path, events)).toThrow(/the disk is full/);
    expect(fs.readdirSync(dirname(path))).toEqual([]);
  });

  it.each([
    ['EROFS', /the disk is read-only/],
    ['EACCES', /permission was denied/],
  ])('still opens under %s, and says why it cannot save', async (code, message) => {
    const path = scratchPath();
    createLog(path, events);
    vi.spyOn(fs, 'openSync').mockImplementation(() => {
      throw failure(code);
    });
    const journal = await openLog(path);
    expect(() => journal.append(titled('No'))).toThrow(message);
    expect(journal.conversation.events).toEqual(events);
  });

  it('does not write into the void once the file is deleted', () => {
    const path = scratchPath();
    const journal = createLog(path, events);
    fs.rmSync(path);
    expect(() => journal.append(titled('No'))).toThrow(/there is no such file/);
  });
});

describe('with two windows', () => {
  async function twoWindows(tornEnd = '') {
    const path = scratchPath();
    createLog(path, events);
    fs.appendFileSync(path, tornEnd);
    return { path, first: await openLog(path), second: await openLog(path) };
  }

  it.each(['', '{"seq":6,"ty'])('refuses the one that fell behind, until it opens again (end: %j)', async (tornEnd) => {
    const { path, first, second } = await twoWindows(tornEnd);
    first.append(titled('First'));
    expect(() => second.append(titled('Second'))).toThrow(ChangedElsewhereError);
    first.append(titled('First again'));
    (await openLog(path)).append(titled('Reopened'));
    expect((await readLog(path)).events.slice(5)).toEqual(['First', 'First again', 'Reopened'].map(titled));
  });

  it('lets only the first write count when both pass the check at once', async () => {
    const { path, first, second } = await twoWindows();
    vi.spyOn(fs, 'writeSync').mockImplementationOnce((fd, bytes: any) => {
      first.append(titled('Won'));
      return realWrite(fd, bytes);
    });
    expect(() => second.append(titled('Lost'), titled('Lost too'))).toThrow(ChangedElsewhereError);
    (await openLog(path)).append(titled('Reopened'));
    expect((await readLog(path)).events.slice(5)).toEqual(['Won', 'Reopened'].map(titled));
  });

  it('does not cut off a write that was in progress when it opened', async () => {
    const line = `${JSON.stringify({ seq: 6, ...titled('Slow') })}\n`;
    const { path, second } = await twoWindows(line.slice(0, 20));
    fs.appendFileSync(path, line.slice(20));
    expect(() => second.append(titled('Second'))).toThrow(ChangedElsewhereError);
    expect((await readLog(path)).title).toBe('Slow');
  });
});
