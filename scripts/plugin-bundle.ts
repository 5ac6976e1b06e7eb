// Builds the plugin for Claude Code. The folder is also a marketplace that lists only itself.
import { copyFileSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { build, type BuildOptions } from 'esbuild';
import { license, version } from '../package.json';
import { OLDEST_CLIENT, PLUGIN_NAME } from '../src/plugin-protocol';
import { licenceNotices } from './notices';
import { ROOT } from './project';

const description = 'Squash finished work out of a running conversation, and recall it when it is needed.';
const author = { name: 'Squashline' };

const FILES = {
  '.claude-plugin/plugin.json': {
    name: PLUGIN_NAME,
    version,
    description,
    author,
    license,
    engines: { 'claude-code': `>=${OLDEST_CLIENT}` },
    userConfig: {
      advisorMode: {
        type: 'string',
        title: 'Squash advisor',
        description: 'When work is finished: suggest a squash, make it automatically, or leave it all to you (manual).',
        options: ['suggest', 'automatic', 'manual'],
        default: 'suggest',
      },
    },
  },
  '.claude-plugin/marketplace.json': {
    name: PLUGIN_NAME,
    description,
    owner: author,
    plugins: [{ name: PLUGIN_NAME, source: './', description }],
  },
  'hooks/hooks.json': { modules: ['./register.js'] },
};

export async function buildPlugin(folder: string): Promise<void> {
  const shared: BuildOptions = {
    absWorkingDir: ROOT,
    outdir: join(folder, 'hooks'),
    format: 'esm',
    target: 'es2023',
    bundle: true,
    legalComments: 'none',
    logLevel: 'warning',
  };
  // The client lists what a plugin can do by reading its source, so the hooks stay readable, in a file of their own.
  await build({
    ...shared,
    entryPoints: ['src/plugin/register.ts'],
    plugins: [
      {
        name: 'session-apart',
        setup: (bundler) =>
          bundler.onResolve({ filter: /^\.\/session$/ }, () => ({ path: './session.js', external: true })),
      },
    ],
  });
  const { metafile } = await build({
    ...shared,
    entryPoints: ['src/plugin/session.ts'],
    alias: { 'node:timers/promises': './src/plugin/client/no-timers.ts' },
    minify: true,
    metafile: true,
  });
  for (const [name, content] of Object.entries(FILES)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), `${JSON.stringify(content, null, 2)}\n`);
  }
  copyFileSync(join(ROOT, 'LICENSE'), join(folder, 'LICENSE'));
  writeFileSync(join(folder, 'THIRD-PARTY-NOTICES.txt'), licenceNotices(ROOT, Object.keys(metafile.inputs)));
}
