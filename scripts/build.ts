// Bundles the product into dist/. `npm run build -- cli webview` builds only the named bundles.
import { chmodSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { build, type BuildOptions, type Plugin } from 'esbuild';
import { licenceNotices } from './notices';
import { buildPlugin } from './plugin-bundle';
import { main, ROOT } from './project';

const DIST = join(ROOT, 'dist');

/** Leaves a module to a bundle of its own, which loads only when it is first needed. */
function loadedLater(module: RegExp, bundle: string): Plugin {
  return {
    name: `later-${bundle}`,
    setup(bundler) {
      bundler.onResolve({ filter: module }, ({ kind, path }) =>
        kind === 'dynamic-import'
          ? { path: `./${bundle}.js`, external: true }
          : { errors: [{ text: `Load ${path} with import(), so that starting stays quick.` }] },
      );
    },
  };
}

/** The SDK is half of all the code, and is needed only with a key. */
const lazySdk: Plugin = {
  name: 'lazy-sdk',
  setup(bundler) {
    bundler.onResolve({ filter: /^@anthropic-ai\/sdk$/ }, () => ({ path: './sdk.js', external: true }));
  },
};

/** The secret rules load a large library to open .p12 files, and are never given one. */
const withoutP12: Plugin = {
  name: 'without-p12',
  setup(bundler) {
    bundler.onResolve({ filter: /^\.\/index-/ }, ({ kind, importer }) =>
      kind === 'dynamic-import' && importer.includes('secretlint') ? { external: true } : undefined,
    );
  },
};

const lazyMcp = loadedLater(/^\.\/server-link$/, 'mcp');

const NODE: BuildOptions = {
  platform: 'node',
  format: 'cjs',
  target: 'node20',
  external: ['vscode'],
  // Only require() gives a bundle the `vscode` module, so import() is compiled to it.
  supported: { 'dynamic-import': false },
};

const PAGE: BuildOptions = { format: 'iife', target: 'chrome130', loader: { '.ttf': 'file' }, assetNames: '[name]' };

const BUNDLES: Record<string, BuildOptions> = {
  extension: { ...NODE, entryPoints: ['src/extension.ts'], plugins: [loadedLater(/^\.\/editor\/app$/, 'editor')] },
  editor: { ...NODE, entryPoints: ['src/editor/app.ts'], plugins: [lazySdk, lazyMcp, withoutP12] },
  sdk: { ...NODE, entryPoints: ['@anthropic-ai/sdk'] },
  mcp: { ...NODE, entryPoints: ['src/agent/mcp/server-link.ts'] },
  cli: {
    ...NODE,
    entryPoints: ['src/cli/main.ts'],
    plugins: [loadedLater(/^\.\/run$/, 'run')],
    banner: { js: '#!/usr/bin/env node' },
  },
  run: { ...NODE, entryPoints: ['src/cli/run.ts'], plugins: [lazySdk, lazyMcp, withoutP12] },
  webview: { ...PAGE, entryPoints: ['webview/main.tsx'] },
  rebase: { ...PAGE, entryPoints: ['webview/rebase/tab-main.tsx'] },
};

const NAMES = [...Object.keys(BUNDLES), 'plugin'];

/** Gives the source files that left code in the bundle. */
async function bundle(name: string): Promise<string[]> {
  // It carries its own notices.
  if (name === 'plugin') return buildPlugin(join(DIST, name)).then(() => []);
  const options = BUNDLES[name];
  if (!options) throw new Error(`There is no bundle "${name}". Choose from ${NAMES.join(', ')}.`);
  const { metafile } = await build({
    ...options,
    absWorkingDir: ROOT,
    outfile: join(DIST, `${name}.js`),
    bundle: true,
    minify: true,
    legalComments: 'none',
    metafile: true,
    logLevel: 'warning',
  });
  if (options.banner) chmodSync(join(DIST, `${name}.js`), 0o755);
  return Object.entries(metafile.outputs).flatMap(([path, { inputs }]) => {
    // On standard error, because `npm pack` builds too and prints its result on standard output.
    console.error(`${path.padEnd(20)}${(statSync(join(ROOT, path)).size / 1000).toFixed(1).padStart(8)} kB`);
    return Object.keys(inputs).filter((input) => inputs[input]!.bytesInOutput > 0);
  });
}

main(async () => {
  const named = process.argv.slice(2);
  mkdirSync(DIST, { recursive: true });
  const sources = await Promise.all((named.length > 0 ? named : NAMES).map(bundle));
  if (named.length === 0) writeFileSync(join(DIST, 'THIRD-PARTY-NOTICES.txt'), licenceNotices(ROOT, sources.flat()));
});
