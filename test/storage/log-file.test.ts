import fs from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { messagesOf } from '../../src/conversation/messages';
import { createLog, isLog, openLog, readLog } from '../../src/storage/log-file';
import { Builder } from '../support/builder';
import { scratchFolder, scratchPath, shortEvents, titled } from './support';
import { isWindows } from '../support/platform';

const events = shortEvents();

function logWith(change: (text: string) => string = (text) => text) {
  const path = scratchPath();
  createLog(path, events);
  fs.writeFileSync(path, change(fs.readFileSync(path, 'utf8')));
  return path;
}

const onLine = (number: number, change: (line: string) => string) => (text: string) =>
  text
    .split('\n')
    .map((line, index) => (index === number - 1 ? change(line) : line))
    .join('\n');

afterEach(() => vi.restoreAllMocks());

describe('a log', () => {
  it('gives back what was created and appended', async () => {
    const path = scratchPath();
    const journal = createLog(path, events.slice(0, 1));
    journal.append(...events.slice(1, 4));
    journal.append(events[4]!);
    expect(journal.conversation.events).toEqual(events);
    expect((await readLog(path)).events).toEqual(events);
  });

  it('is JSON Lines with each body last', () => {
    const lines = fs.readFileSync(logWith(), 'utf8').trimEnd().split('\n');
    expect(lines.map((line) => Object.keys(JSON.parse(line)).at(-1))).toEqual(Array(5).fill('body'));
  });

  it('holds lines that span chunks', async () => {
    const long = new Builder().prompt('é😀'.repeat(600_000)).answer('x'.repeat(1_500_000)).conversation.events;
    const path = scratchPath();
    createLog(path, long);
    expect((await readLog(path)).events).toEqual(long);
  });

  it('parses no body to open, and a touched one once', async () => {
    const path = logWith();
    const parse = vi.spyOn(JSON, 'parse');
    const conversation = await readLog(path);
    const bodiesParsed = () => parse.mock.calls.filter(([text]) => text.includes('"content":')).length;
    expect(conversation.contextTokens).toBeGreaterThan(0);
    expect(bodiesParsed()).toBe(0);
    expect(conversation.turn(1)!.event.body).toBe(conversation.turn(1)!.event.body);
    expect(bodiesParsed()).toBe(1);
  });

  it.each([
    ['as they are', (event) => event],
    ['spread', (event) => ({ ...event })],
    ['cloned', (event) => structuredClone(event)],
    ['serialised', (event) => JSON.parse(JSON.stringify(event))],
  ])('forks from lazy events %s, even once the original is gone', async (_name, copy) => {
    const original = logWith();
    const bytes = fs.readFileSync(original, 'utf8');
    const lazy = (await readLog(original)).events;
    fs.rmSync(original);
    const fork = scratchPath();
    createLog(fork, lazy.map(copy));
    expect(fs.readFileSync(fork, 'utf8')).toBe(bytes);
  });

  it.skipIf(isWindows)('is private, and so is a folder made for it', () => {
    const folder = join(scratchFolder(), 'new');
    createLog(join(folder, 'log.jsonl'), events);
    expect(fs.statSync(folder).mode & 0o777).toBe(0o700);
    expect(fs.statSync(join(folder, 'log.jsonl')).mode & 0o777).toBe(0o600);
    expect(fs.readdirSync(folder)).toEqual(['log.jsonl']);
  });

  it.each([true, false])('overwrites nothing (hard links: %s)', async (hasLinks) => {
    if (!hasLinks) vi.spyOn(fs, 'linkSync').mockImplementation(() => expect.unreachable());
    const path = logWith();
    expect(() => createLog(path, events.slice(0, 1))).toThrow(/already exists\. Choose another name/);
    expect((await readLog(path)).events).toEqual(events);
  });

  it('takes the place of an empty file, such as mktemp makes', async () => {
    const path = logWith(() => '');
    createLog(path, events);
    expect((await readLog(path)).events).toEqual(events);
  });

  it.each([
    [{ ...events[1], turn: 9 }, 'turn 9 follows turn 3'],
    [{ type: 'toolStarted', at: 1, turn: 1, callId: 'a' }, 'turn 1 is not a reply'],
    [{ type: 'note', at: 1, turn: 0, tokens: 1, body: { text: 'x' } }, 'there is no turn 0'],
    [{ type: 'note', at: 1, turn: 1, tokens: NaN, body: { text: 'x' } }, '"tokens" is missing or wrong'],
    [{ type: 'note', at: 1, turn: 1, tokens: 1, body: {} }, '"body.text" is missing or wrong'],
    [{ type: 'dismiss', at: 1, from: 3, to: 2 }, 'its range runs backwards'],
    [{ type: 'rewind', at: 1, abandoned: [2, 4], revived: [] }, 'there is no turn 4'],
    [events[0], 'a log has only one start'],
  ])('stores none of a batch with an event that could not be read back (%#)', (bad, problem) => {
    const path = scratchPath();
    const journal = createLog(path, events);
    const before = fs.readFileSync(path);
    expect(() => journal.append(titled('Good'), bad as any)).toThrow(problem);
    expect(journal.conversation.events).toEqual(events);
    expect(fs.readFileSync(path)).toEqual(before);
  });
});

describe('a log as other programs save it', () => {
  it.each([
    ['a byte order mark', (text) => `\uFEFF${text}`],
    ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
    ['blank lines', (text) => `\n${text.replaceAll('\n', '\n \n')}`],
    ['trailing spaces', (text) => `${text.replaceAll('\n', ' \t\n')}  `],
    ['no final newline', (text) => text.trimEnd()],
    ['spaces after keys', (text) => text.replaceAll(/,"(body|type)":/g, ', "$1": ')],
    ['sorted keys', (text) => text.split('\n').map(sortKeys).join('\n')],
  ])('reads the same with %s, and can be continued', async (_name, change) => {
    const path = logWith(change);
    (await openLog(path)).append(titled('More'));
    expect((await readLog(path)).events).toEqual([...events, titled('More')]);
    expect(fs.existsSync(`${path}.torn`)).toBe(false);
  });

  function sortKeys(line: string) {
    if (!line) return line;
    const entries = Object.entries(JSON.parse(line)).sort(([a], [b]) => a.localeCompare(b));
    return JSON.stringify(Object.fromEntries(entries));
  }
});

describe('a damaged log', () => {
  it.each([
    [onLine(3, (line) => line.slice(0, 60)), 'line 3: it is not valid JSON'],
    [onLine(5, (line) => line.slice(0, -20)), 'line 5: it is not valid JSON'],
    [onLine(2, () => '<<<<<<< HEAD'), 'line 2: it is not valid JSON'],
    [(text: string) => text + text, 'line 6: a second file begins here'],
    [onLine(2, () => 'null'), 'line 2: it is not a JSON object'],
    [onLine(4, () => ''), 'line 5: a line before it is missing'],
    [onLine(3, (line) => line.replace('"kind":"read"', '"kind":7')), 'line 3: "calls.0.kind" is missing or wrong'],
    [onLine(2, (line) => line.replace('"prompt"', '"constructor"')), 'line 2: "type" is missing or wrong'],
    [onLine(4, (line) => line.replace('"turn":2', '"turn":1')), 'line 4: turn 1 is not a reply'],
    [onLine(2, (line) => line.replace(/,"body":.*/s, '}')), 'line 2: "body" is missing or wrong'],
  ])('names the line and the cause (%#)', async (change, problem) => {
    const path = logWith(change);
    expect(await isLog(path)).toBe(true);
    await expect(openLog(path)).rejects.toThrow(`is damaged at ${problem}. Restore it from a backup`);
  });

  it.each([
    ['"content":[', '"content":', 'line 4: its body is not valid JSON'],
    ['"isError":false', '"isError":0', 'line 4: "body.isError" is missing or wrong'],
  ])('opens with a bad body, and says so when it is touched', async (from, to, problem) => {
    const conversation = await readLog(logWith(onLine(4, (line) => line.replace(from, to))));
    expect(conversation.turns).toHaveLength(3);
    expect(() => messagesOf(conversation.context)).toThrow(problem);
  });
});

describe('a file that cannot be opened as a log', () => {
  it('is refused untouched if a newer release wrote it, whatever follows its first line', async () => {
    const newer = '{"type":"start","version":3}\nanother layout';
    const path = logWith(() => newer);
    expect(await isLog(path)).toBe(true);
    await expect(openLog(path)).rejects.toThrow(/has log format 3.*Update Squashline/);
    expect(fs.readFileSync(path, 'utf8')).toBe(newer);
  });

  it.each(['', 'hello', '{"type":"user","version":"2.1.0"}\n', '\0\0\0'])('is not a log: %j', async (text) => {
    const path = logWith(() => text);
    expect(await isLog(path)).toBe(false);
    await expect(openLog(path)).rejects.toThrow(/is not a Squashline log/);
  });

  it('is missing, or a folder', async () => {
    expect(await isLog(scratchPath())).toBe(false);
    await expect(openLog(scratchPath())).rejects.toThrow(/there is no such file/);
    await expect(openLog(scratchFolder())).rejects.toThrow(/is not a file/);
  });

  it.each([
    [2 ** 30 + 1, /larger than the limit of 1 GB/],
    [2 ** 28, /Line 6 .* longer than the limit of 128 MB/],
  ])('is past a limit at %d bytes', async (size, message) => {
    const path = logWith();
    fs.truncateSync(path, size);
    await expect(openLog(path)).rejects.toThrow(message);
  });
});
