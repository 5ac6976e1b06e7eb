import { expect, it } from 'vitest';
import { writeHandoffIn } from '../../src/compaction/handoff-writing';

it('keeps a handoff.md and its backups on a disk that ignores case', async () => {
  const files = new Map([
    ['handoff.md', 'Mine.'],
    ['handoff-1.md', 'Older.'],
  ]);
  const write = async (name: string, text: string) => void files.set(name.toLowerCase(), text);
  const folder = {
    names: [...files.keys()],
    exists: async (name: string) => files.has(name.toLowerCase()),
    rename: (from: string, to: string) => write(to, files.get(from.toLowerCase())!),
    write,
  };
  expect(await writeHandoffIn(folder, 'New.')).toBe('HANDOFF-2.md');
  expect(Object.fromEntries(files)).toEqual({
    'handoff.md': 'New.',
    'handoff-1.md': 'Older.',
    'handoff-2.md': 'Mine.',
  });
});
