// What the built bundles load, run against an editor that accepts every call.

import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { compileFunction } from 'node:vm';
import { expect, test } from 'vitest';
import { ROOT } from '../../scripts/project';

const register = () => ({ dispose() {} });
const vscode = { window: { registerWebviewViewProvider: register }, commands: { registerCommand: register } };

function load(bundle: string) {
  const path = join(ROOT, 'dist', bundle);
  const source = readFileSync(path, 'utf8');
  const required = new Set<string>();
  const module = { exports: {} as { activate(context: object): void } };
  const require = (name: string) => (required.add(name), name === 'vscode' ? vscode : createRequire(path)(name));
  compileFunction(source, ['module', 'exports', 'require'])(module, module.exports, require);
  return { source, required, exports: module.exports };
}

test('activation loads one small file, which needs nothing but the editor', async () => {
  const { source, required, exports } = load('extension.js');
  const packageJSON = JSON.parse(readFileSync(join(ROOT, 'package.json'), 'utf8'));
  const subscriptions: unknown[] = [];
  exports.activate({ extension: { packageJSON }, subscriptions });
  await new Promise(setImmediate);
  expect(subscriptions).toHaveLength(packageJSON.contributes.commands.length + 1);
  expect([...required]).toEqual(['vscode']);
  expect(source.length).toBeLessThan(2_000);
});

test('first use loads neither the SDK nor the MCP client', () => {
  expect([...load('editor.js').required].filter((name) => name.startsWith('.'))).toEqual([]);
});
