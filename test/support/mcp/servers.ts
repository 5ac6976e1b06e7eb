import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';

const require = createRequire(import.meta.url);
const REFERENCE = require.resolve('@modelcontextprotocol/server-everything/dist/index.js');

export const referenceServer = { command: process.execPath, args: [REFERENCE, 'stdio'] };

export const oddServer = (...args: string[]) => ({
  command: process.execPath,
  args: [join(import.meta.dirname, 'odd-server.mjs'), ...args],
});

/** As under npx, the server is a child of the process that is started. */
export function underLauncher({ command, args }: { command: string; args: string[] }) {
  return { command: '/bin/sh', args: ['-c', '"$@"; true', 'launcher', command, ...args] };
}

export const mcpJson = (mcpServers: Record<string, unknown>) => JSON.stringify({ mcpServers });

/** The process of each odd server that was started in a folder. */
export function startedIn(folder: string) {
  const path = join(folder, 'started');
  return existsSync(path) ? readFileSync(path, 'utf8').trim().split('\n') : [];
}
