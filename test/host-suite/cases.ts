// Run inside the extension host, where the editor's own API can be asked what happened.

import { deepEqual, equal, ok, rejects } from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { linkSync, mkdtempSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import * as vscode from 'vscode';
import { findRipgrep } from '../../src/agent/tools/search/ripgrep';
import { COMMANDS } from '../../src/editor/commands/all';
import { editorFiles } from '../../src/editor/editor-files';

const extension = () => vscode.extensions.getExtension('squashline.squashline')!;
const run = (command: string) => vscode.commands.executeCommand(`squashline.${command}`);

function fileWith(content: string | Buffer) {
  const path = join(mkdtempSync(join(vscode.workspace.workspaceFolders![0]!.uri.fsPath, 'case-')), 'file.txt');
  writeFileSync(path, content);
  return path;
}

export const cases: Record<string, () => Promise<void>> = {
  async 'every command in the manifest is registered and has a handler'() {
    await extension().activate();
    const declared: string[] = extension()
      .packageJSON.contributes.commands.map(({ command }) => command)
      .toSorted();
    deepEqual(
      Object.keys(COMMANDS)
        .map((name) => `squashline.${name}`)
        .toSorted(),
      declared,
    );
    const registered = await vscode.commands.getCommands();
    deepEqual(
      declared.filter((command) => !registered.includes(command)),
      [],
    );
  },

  async 'a workspace can set none of the settings'() {
    const settings = Object.keys(extension().packageJSON.contributes.configuration.properties);
    for (const name of settings) {
      await rejects(
        async () => vscode.workspace.getConfiguration().update(name, 'x', vscode.ConfigurationTarget.Workspace),
        /only into User settings/,
        name,
      );
    }
  },

  async 'the sample opens with no key, and its summary prompt reaches the clipboard'() {
    await run('openSample');
    await run('compact');
    await run('copySummaryPrompt');
    ok(/summary/i.test(await vscode.env.clipboard.readText()));
  },

  async "the editor's own ripgrep is found"() {
    ok(findRipgrep(vscode.env.appRoot, {})?.startsWith(vscode.env.appRoot));
  },

  async 'a file with unsaved changes is read from its buffer'() {
    const path = fileWith('saved\n');
    const document = await vscode.workspace.openTextDocument(path);
    await (await vscode.window.showTextDocument(document)).edit((edit) => edit.insert(new vscode.Position(0, 0), 'un'));
    equal(await editorFiles.read(path), 'unsaved\n');
    await editorFiles.write(path, 'unsaved and edited\n');
    deepEqual([document.getText(), readFileSync(path, 'utf8')], ['unsaved and edited\n', 'unsaved and edited\n']);
  },

  async 'a write that a file-size limit stops changes neither the file nor its buffer'() {
    if (process.platform !== 'linux') return;
    const old = 'old\n'.repeat(70_000);
    const [clean, dirty] = [fileWith(old), fileWith(old)];
    const document = await vscode.workspace.openTextDocument(dirty);
    await (await vscode.window.showTextDocument(document)).edit((edit) => edit.insert(new vscode.Position(0, 0), 'un'));
    const limit = (bytes: string) => execFileSync('/usr/bin/prlimit', [`--pid=${process.pid}`, `--fsize=${bytes}:`]);
    limit('100000');
    try {
      for (const path of [clean, dirty]) await rejects(editorFiles.write(path, `new${old}`), /nothing was changed/);
    } finally {
      limit('unlimited');
    }
    for (const path of [clean, dirty]) {
      ok(readFileSync(path, 'utf8') === old);
      deepEqual(readdirSync(dirname(path)), ['file.txt']);
    }
    ok(document.getText() === `un${old}`);
    await document.save();
  },

  async 'an open file shows each write, and keeps its hard link'() {
    const path = fileWith('one\n');
    const document = await vscode.workspace.openTextDocument(path);
    await vscode.window.showTextDocument(document);
    for (const text of ['second\n', 'the third\n', 'fourth\n']) {
      if (text === 'fourth\n') linkSync(path, `${path}.twin`);
      await editorFiles.write(path, text);
      while (document.getText() !== text) await sleep(20);
    }
    equal(readFileSync(`${path}.twin`, 'utf8'), 'fourth\n');
  },

  async 'a byte order mark and mixed line endings survive a write'() {
    const path = fileWith('\uFEFFa\r\nb\nc\r\n');
    await editorFiles.write(path, (await editorFiles.read(path))!.replace('b', 'B'));
    equal(readFileSync(path, 'utf8'), '\uFEFFa\r\nB\nc\r\n');
  },

  async 'a legacy encoding is kept, and text that it cannot hold is refused'() {
    const path = fileWith(Buffer.from('café\n', 'latin1'));
    await vscode.window.showTextDocument(await vscode.workspace.openTextDocument(path, { encoding: 'windows1252' }));
    equal(await editorFiles.read(path), 'café\n');
    await editorFiles.write(path, 'thé\n');
    await rejects(editorFiles.write(path, '茶\n'), /cannot hold all of the new text/);
    deepEqual(readFileSync(path), Buffer.from('thé\n', 'latin1'));
  },
};
