import { utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { claudeFolder } from '../../src/transcripts/finding/client-folder';
import { listTranscripts, withLatestTitles } from '../../src/transcripts/finding/transcript-listing';
import { scratchFolder, TranscriptBuilder } from '../support/transcript-builder';

function record(folder: string, cwd: string, name: string, build = (builder: TranscriptBuilder) => builder.user(name)) {
  const path = join(folder, 'projects', cwd.replace(/[^a-z\d]/gi, '-'), `${name}.jsonl`);
  return build(new TranscriptBuilder(name, { cwd })).write(path);
}

describe('listing transcripts', () => {
  it('honours CLAUDE_CONFIG_DIR', () => {
    expect(claudeFolder({ CLAUDE_CONFIG_DIR: '/config' }, '/home/me')).toBe('/config');
    expect(claudeFolder({ CLAUDE_CONFIG_DIR: '' }, '/home/me')).toBe(join('/home/me', '.claude'));
  });

  it('parts the workspace from folders with a like name, newest first', async () => {
    const folder = scratchFolder();
    const places = {
      old: '/code/日本 app',
      below: '/code/日本 app/lib',
      twin: '/code/中国 app',
      longer: '/code/日本 app-2',
      far: '/else',
    };
    Object.entries(places).forEach(([name, cwd], index) => utimesSync(record(folder, cwd, name), index, index));
    const titles = async (cwd: string | undefined, scope: 'workspace' | 'others') =>
      (await listTranscripts(folder, cwd, scope)).map(({ title }) => title);

    expect(await titles(places.old, 'workspace')).toEqual(['below', 'old']);
    expect(await titles(places.old, 'others')).toEqual(['far', 'longer', 'twin']);
    expect(await titles(undefined, 'workspace')).toEqual([]);
    expect(await titles(undefined, 'others')).toHaveLength(5);
  });

  it('finds the title and the context size past long lines at both ends', async () => {
    const folder = scratchFolder();
    const long = 'x'.repeat(100_000);
    let contextTokens = 0;
    record(folder, '/app', 'a', (builder) => {
      builder
        .attachment({ type: 'hook_success', content: long })
        .user('<command-name>/clear</command-name>')
        .user('Real prompt');
      contextTokens = builder.read('a.ts', long).promptTokens;
      return builder.read('b.ts', long);
    });
    record(folder, '/named', 'b', (builder) =>
      builder.user('Prompt').read('a.ts', long).unlinked({ type: 'custom-title', customTitle: 'Named' }),
    );
    expect(await listTranscripts(folder, '/app', 'workspace')).toMatchObject([
      { title: 'Real prompt', contextTokens, cwd: '/app' },
    ]);
    expect(await listTranscripts(folder, ['/elsewhere', '/app'], 'workspace')).toEqual(
      await listTranscripts(folder, '/app', 'workspace'),
    );
    expect(await listTranscripts(folder, '/app', 'others')).toMatchObject([{ title: 'Named' }]);
  });

  it('gives no size between a compaction and the next request', async () => {
    const folder = scratchFolder();
    const builder = new TranscriptBuilder().user('Prompt').answer('Done.');
    const listed = () => {
      builder.write(join(folder, 'projects/-project/a.jsonl'));
      return listTranscripts(folder, '/project', 'workspace');
    };
    for (const metadata of [{ postTokens: 23_000 }, {}]) {
      builder.compact('Summary.', metadata).reply([{ type: 'text', text: 'Kept. '.repeat(9_000) }], { usage: {} });
      expect(await listed()).toMatchObject([{ contextTokens: 0 }]);
      const contextTokens = builder.user('Go on.').promptTokens;
      builder.answer('Done.');
      expect(await listed()).toMatchObject([{ contextTokens }]);
    }
  });

  it('leaves out subagents and files with no conversation', async () => {
    const folder = scratchFolder();
    expect(await listTranscripts(folder, '/app', 'workspace')).toEqual([]);
    record(folder, '/app', 'agent-1');
    record(folder, '/app', 'cleared', (builder) => builder.user('<command-name>/clear</command-name>'));
    record(folder, '/app', 'titles', (builder) => builder.unlinked({ type: 'summary', summary: 'Other' }));
    writeFileSync(record(folder, '/app', 'junk'), 'not JSON');
    writeFileSync(join(folder, 'projects', '.DS_Store'), '');
    expect(await listTranscripts(folder, undefined, 'others')).toEqual([]);
  });
});

it('finds a name that was given in the middle of a long file', async () => {
  const config = scratchFolder();
  const builder = new TranscriptBuilder().user('First words').read('a.ts', 'text '.repeat(20_000));
  builder.unlinked({ type: 'custom-title', customTitle: 'My name' }).read('b.ts', 'text '.repeat(20_000));
  builder
    .unlinked({ type: 'ai-title', aiTitle: 'Its name' })
    .answer('Done.')
    .write(join(config, 'projects/-project/a.jsonl'));
  const listed = await listTranscripts(config, '/project', 'workspace');
  expect(await withLatestTitles(listed, new AbortController().signal)).toMatchObject([{ title: 'My name' }]);
  expect(await withLatestTitles(listed, AbortSignal.abort())).toEqual(listed);
});
