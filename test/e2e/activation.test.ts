// What the built bundles load, run against an editor that accepts every call.

import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createRequire, isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { expect, onTestFinished, test, vi } from 'vitest';
import { ROOT } from '../../scripts/project';

const register = () => ({ dispose() {} });
const vscode = {
  window: { registerWebviewViewProvider: register, registerWebviewPanelSerializer: register },
  commands: { registerCommand: register },
  workspace: { onDidChangeConfiguration: register, getConfiguration: () => ({ inspect: () => undefined }) },
  Uri: { joinPath: (...parts: string[]) => ({ fsPath: join(...parts) }) },
};

function load(bundle: string) {
  const path = join(ROOT, 'dist', bundle);
  const source = readFileSync(path, 'utf8');
  const required = new Set<string>();
  const module = { exports: {} as { activate(context: object): void } };
  const require = (name: string) => (required.add(name), name === 'vscode' ? vscode : createRequire(path)(name));
  compileFunction(source, ['module', 'exports', 'require'])(module, module.exports, require);
  return { source, required, exports: module.exports };
}

test('activation loads one small file, which needs nothing but the editor and Node', async () => {
  const home = mkdtempSync(join(tmpdir(), 'squashline-'));
  vi.stubEnv('CLAUDE_CONFIG_DIR', home);
  onTestFinished(() => {
    vi.unstubAllEnvs();
    rmSync(home, { recursive: true });
  });
  const { source, required, exports } = load('extension.js');
  const packageJSON = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const subscriptions: unknown[] = [];
  exports.activate({ extension: { packageJSON }, extensionUri: ROOT, subscriptions });
  await new Promise(setImmediate);
  expect(subscriptions.length).toBeGreaterThan(packageJSON.contributes.commands.length);
  expect([...required].filter((name) => !isBuiltin(name))).toEqual(['vscode']);
  expect(source.length).toBeLessThan(10_000);
});

test('first use loads neither the SDK nor the MCP client', () => {
  expect([...load('editor.js').required].filter((name) => name.startsWith('.'))).toEqual([]);
});
