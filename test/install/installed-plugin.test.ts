import {
  existsSync,
  lstatSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { afterInstalling } from '../../src/install/client-switches';
import { InstalledPlugin } from '../../src/install/installed-plugin';
import { writeFiles } from '../support/editor/sandbox';
import { scratchFolder } from '../support/transcript-builder';

function built(client: string, version: string, files: Record<string, string> = { 'hooks/code.js': version }) {
  const source = scratchFolder();
  const manifest = { name: 'squashline', version, userConfig: { advisorMode: { default: 'suggest' } } };
  writeFiles(source, { '.claude-plugin/plugin.json': JSON.stringify(manifest), ...files });
  return new InstalledPlugin(source, client);
}

const read = ({ folder }: InstalledPlugin, name = 'hooks/code.js') => readFileSync(join(folder, name), 'utf8');
const modeOf = (plugin: InstalledPlugin) =>
  JSON.parse(read(plugin, '.claude-plugin/plugin.json')).userConfig.advisorMode.default;

test('installing and removing touch no settings file, and no other skill', async () => {
  const [client, dotfiles] = [scratchFolder(), scratchFolder()];
  const settings = '{\n  // Mine.\n  "model": "opus",\n}\n';
  writeFiles(dotfiles, { 'settings.json': settings, 'skills/mine/SKILL.md': 'Mine.' });
  for (const name of ['settings.json', 'skills']) symlinkSync(join(dotfiles, name), join(client, name));
  const plugin = built(client, '1.0.0');
  await plugin.install();
  expect([await plugin.isInstalled(), read(plugin)]).toEqual([true, '1.0.0']);
  expect([await plugin.remove(), await plugin.remove(), await plugin.isInstalled()]).toEqual([true, false, false]);

  expect(readdirSync(client).map((name) => lstatSync(join(client, name)).isSymbolicLink())).toEqual([true, true]);
  expect(readdirSync(join(dotfiles, 'skills'))).toEqual(['mine']);
  expect(readFileSync(join(client, 'settings.json'), 'utf8')).toBe(settings);
});

test("a folder of that name that is somebody else's is neither replaced nor removed", async () => {
  const client = scratchFolder();
  writeFiles(client, { 'skills/squashline/SKILL.md': 'Mine.' });
  const plugin = built(client, '1.0.0');
  await expect(plugin.install()).rejects.toThrow('did not put there');
  await expect(plugin.remove()).rejects.toThrow('did not put there');
  await plugin.refresh({});
  expect(readdirSync(plugin.folder)).toEqual(['SKILL.md']);
});

test('a refresh updates an older copy, leaves a newer one, and installs nothing by itself', async () => {
  const client = scratchFolder();
  const [older, newer] = [built(client, '0.9.0', { 'hooks/old.js': '' }), built(client, '0.10.0')];
  await newer.refresh({});
  expect(readdirSync(client)).toEqual([]);

  await older.install();
  await newer.refresh({});
  await older.refresh({});
  expect([read(newer), existsSync(join(newer.folder, 'hooks/old.js'))]).toEqual(['0.10.0', false]);

  const { ino } = statSync(join(newer.folder, 'hooks/code.js'));
  await newer.refresh({});
  expect(statSync(join(newer.folder, 'hooks/code.js')).ino).toBe(ino);
});

test('a damaged copy is mended, also by several windows at once', async () => {
  const plugin = built(scratchFolder(), '1.0.0');
  await plugin.install();
  rmSync(join(plugin.folder, 'hooks'), { recursive: true });
  writeFileSync(join(plugin.folder, '.squashline-install.json'), '{"version":');
  await Promise.all([plugin.refresh({}), plugin.refresh({}), plugin.install()]);
  expect(read(plugin)).toBe('1.0.0');
});

test("the editor's advisor mode becomes the plugin's default, and the command line keeps it", async () => {
  const plugin = built(scratchFolder(), '1.0.0');
  await plugin.install({ advisorMode: 'manual' });
  await plugin.install();
  expect(modeOf(plugin)).toBe('manual');
  await plugin.refresh({});
  expect(modeOf(plugin)).toBe('suggest');
});

test('a path that cannot hold it is named', async () => {
  const client = scratchFolder();
  writeFiles(client, { skills: 'A file.' });
  await expect(built(client, '1.0.0').install()).rejects.toThrow(/squashline: part of its path is not a folder/);
});

test.each([
  ['{ /* Off. */ "disableAllHooks": true }', 'disableAllHooks'],
  ['{ "enabledPlugins": { "squashline@skills-dir": false } }', 'switched off'],
  ['null', 'next start'],
  ['{ not json', 'next start'],
])('with the settings %s, the user is told "%s"', async (settings, told) => {
  const client = scratchFolder();
  writeFiles(client, { 'settings.json': settings });
  expect(await afterInstalling(client)).toContain(told);
});
