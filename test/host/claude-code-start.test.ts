import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { startClaudeCode } from '../../src/editor/claude-code-start';
import { scratchFolder } from '../support/transcript-builder';

const editor = vi.hoisted(() => ({ hasExtension: false, started: [] as string[] }));
vi.mock('vscode', () => ({
  workspace: { workspaceFolders: [{ uri: { fsPath: '/project' } }] },
  extensions: { getExtension: () => (editor.hasExtension ? {} : undefined) },
  env: { uriScheme: 'vscode', openExternal: (uri: string) => editor.started.push(uri) },
  Uri: { parse: (text: string) => text },
  window: { createTerminal: () => ({ sendText: (text: string) => editor.started.push(text), show() {} }) },
}));
afterEach(() => void vi.unstubAllEnvs());

const IN_EXTENSION = 'vscode://anthropic.claude-code/open?session=ID';
const IN_TERMINAL = 'claude --resume ID';

async function start({ hasExtension = false, hasProgram = false, isFromEditor = false, cwd = '/project' }) {
  const bin = scratchFolder();
  if (hasProgram) writeFileSync(join(bin, 'claude'), '');
  vi.stubEnv('PATH', bin);
  Object.assign(editor, { hasExtension, started: [] });
  await startClaudeCode({ sessionId: 'ID', cwd, isFromEditor });
  return editor.started;
}

test.each([
  [{ hasExtension: true }, IN_EXTENSION],
  [{ hasExtension: true, hasProgram: true, isFromEditor: true }, IN_EXTENSION],
  [{ hasExtension: true, hasProgram: true }, IN_TERMINAL],
  [{ hasExtension: true, hasProgram: true, isFromEditor: true, cwd: '/other' }, IN_TERMINAL],
  [{ isFromEditor: true }, IN_TERMINAL],
])('%j starts %s', async (machine, expected) => {
  expect(await start(machine)).toEqual([expected]);
});

test("the extension is not given another folder's conversation, for which it would start a new one", async () => {
  await expect(start({ hasExtension: true, cwd: '/other' })).rejects.toThrow('finds it only from /other');
  expect(editor.started).toEqual([]);
});
