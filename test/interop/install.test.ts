import { execFileSync } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { cpSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { build } from 'esbuild';
import { expect, onTestFinished, test } from 'vitest';
import { InstalledPlugin } from '../../src/install/installed-plugin';
import { pluginFiles } from '../../src/plugin-protocol';
import { writeFiles } from '../support/editor/sandbox';
import { scratchFolder } from '../support/transcript-builder';
import { ClaudeCode } from './claude-code';
import { buildPlugin, Hosted } from './plugin-client';

const TOOL = 'mcp__squashline__compact_scope';

async function start() {
  const [source, client] = [await buildPlugin(), await ClaudeCode.start()];
  onTestFinished(() => client.stop());
  return { source, client };
}

test.each(['.claude', 'elsewhere'])(
  'the command line installs into %s with nothing on the path, and the plugin outlives its package',
  async (name) => {
    const { source, client } = await start();
    const config = join(client.home, name);
    if (name !== '.claude') client.variables.CLAUDE_CONFIG_DIR = config;
    const settings = '{ "cleanupPeriodDays": 99 }\n';
    writeFiles(config, { 'settings.json': settings });
    const dist = scratchFolder();
    cpSync(source, join(dist, 'plugin'), { recursive: true });
    await build({ entryPoints: ['src/cli/main.ts'], outfile: join(dist, 'cli.js'), bundle: true, platform: 'node' });
    const env = { ...client.variables, HOME: client.home, PATH: '' };
    const squashline = (command: string) =>
      execFileSync(process.execPath, [join(dist, 'cli.js'), command], { env, encoding: 'utf8' });
    client.variables.PATH = scratchFolder();
    const hasTool = async () => JSON.stringify((await client.run('-p', 'Hello.'))[0]!.tools).includes(TOOL);

    expect(squashline('install-plugin')).toContain(join(config, 'skills', 'squashline'));
    rmSync(join(dist, 'plugin'), { recursive: true });
    expect(await hasTool()).toBe(true);
    expect(squashline('remove-plugin')).toContain('Removed');
    expect(await hasTool()).toBe(false);
    expect(readFileSync(join(config, 'settings.json'), 'utf8')).toBe(settings);
  },
);

test("the editor's advisor mode reaches a conversation that the editor never opens", async () => {
  const { source, client } = await start();
  await new InstalledPlugin(source, join(client.home, '.claude')).install({ advisorMode: 'manual' });
  const id = randomUUID();
  const hosted = new Hosted(client, '--session-id', id);
  onTestFinished(() => hosted.close());
  await hosted.send('Hello.', /OK/);
  const heartbeat = () => JSON.parse(readFileSync(pluginFiles(client.transcriptPath(id)).heartbeat, 'utf8'));
  await expect.poll(heartbeat, { timeout: 30_000 }).toMatchObject({ advisorMode: 'manual' });
});
