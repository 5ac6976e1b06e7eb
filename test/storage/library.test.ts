import fs from 'node:fs';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { Library } from '../../src/storage/library';
import { createLog } from '../../src/storage/log-file';
import { Builder } from '../support/builder';
import { scratchFolder, scratchPath, titled } from './support';

function setUp() {
  const folder = join(scratchFolder(), 'logs');
  const library = new Library(folder);
  const add = (prompt: string, seconds = 1) => {
    const journal = createLog(library.newPath(), new Builder().prompt(prompt).answer('Done.').conversation.events);
    fs.utimesSync(journal.path, seconds, seconds);
    return journal;
  };
  const titles = async () => (await new Library(folder).list()).map(({ title }) => title);
  return { folder, library, add, titles };
}

it('is empty before its folder exists', async () => {
  expect(await setUp().titles()).toEqual([]);
});

it('lists the newest first, by the last title given or else the first prompt', async () => {
  const { library, add } = setUp();
  const [older, newer] = [add('Older', 10), add('Newer', 20)];
  expect(await library.list()).toEqual([
    { path: newer.path, title: 'Newer', updatedAt: 20_000, cwd: '/project' },
    { path: older.path, title: 'Older', updatedAt: 10_000, cwd: '/project' },
  ]);
  older.append(titled('Renamed'), titled('Renamed again'), { type: 'settings', at: 1, effort: 'low' });
  expect((await library.list()).map(({ title }) => title)).toEqual(['Renamed again', 'Newer']);
});

it('reads no log that has not changed', async () => {
  const { add, titles } = setUp();
  add('One');
  await titles();
  const parse = vi.spyOn(JSON, 'parse');
  expect(await titles()).toEqual(['One']);
  expect(parse.mock.calls.filter(([text]) => text.includes('"seq"'))).toEqual([]);
  parse.mockRestore();
});

it.each(['[{"na', '{}', '[null]'])('does without a broken index: %s', async (index) => {
  const { folder, add, titles } = setUp();
  add('One');
  fs.writeFileSync(join(folder, 'index.json'), index);
  expect(await titles()).toEqual(['One']);
});

it('shows a damaged log, and passes over what is no log', async () => {
  const { folder, add, titles } = setUp();
  fs.appendFileSync(add('One').path, 'damage\n');
  fs.writeFileSync(join(folder, 'other.jsonl'), '{}\n');
  fs.mkdirSync(join(folder, 'folder.jsonl'));
  expect(await titles()).toEqual([expect.stringMatching(/\.jsonl \(cannot be opened\)$/)]);
});

it('removes every trace of a conversation, and nothing outside its folder', async () => {
  const { folder, library, add } = setUp();
  const { path } = add('A secret');
  fs.writeFileSync(`${path}.torn`, 'A secret');
  await library.list();
  await library.remove(path);
  expect(fs.readdirSync(folder)).toEqual(['index.json']);
  expect(fs.readFileSync(join(folder, 'index.json'), 'utf8')).toBe('[]');
  await expect(library.remove(scratchPath())).rejects.toThrow(/not one of the saved conversations/);
});
