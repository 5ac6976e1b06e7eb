// Files as the editor sees them: with unsaved changes, and in their own encodings.

import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { diskFiles, type TextFiles, withoutBom } from '../agent/tools/files/text-files';
import { ifMissing, requireRoomFor, statOf, writeWhole } from '../agent/tools/files/whole-write';

export const editorFiles: TextFiles = {
  async read(path) {
    const document = openDocument(path);
    if (document?.isDirty) return document.getText();
    if (!(await statOf(path))) return undefined;
    const bytes = await readFile(path);
    const decoded = document
      ? vscode.workspace.decode(bytes, { encoding: document.encoding })
      : vscode.workspace.decode(bytes, { uri: vscode.Uri.file(path) });
    // It refuses binary content, which callers recognise by its NUL characters.
    return decoded.then(undefined, () => bytes.toString());
  },

  async write(path, text) {
    const uri = vscode.Uri.file(path);
    if (!openDocument(path)?.isDirty && !(await statOf(path))) return diskFiles.write(path, text);
    const document = await vscode.workspace.openTextDocument(uri);
    const { encoding } = document;
    const bytes = await vscode.workspace.encode(withoutBom(text), { encoding });
    if ((await vscode.workspace.decode(bytes, { encoding })) !== withoutBom(text)) {
      throw new Error(
        `The file's encoding is ${encoding}, which cannot hold all of the new text. Use characters that it has.`,
      );
    }
    // Past the buffer, so that format-on-save changes nothing that was not approved.
    if (!document.isDirty) return writeWhole(path, bytes);

    // The new text was made from the buffer, so it holds the unsaved changes. Commands must see it, so it is saved.
    // The editor empties a file before it saves, so the room is tried first.
    await requireRoomFor(path, bytes);
    const [unsaved, onDisk] = [document.getText(), await readFile(path).catch(ifMissing)];
    if ((await replaceAll(document, withoutBom(text))) && (await document.save())) return;
    await replaceAll(document, unsaved);
    if (onDisk && !onDisk.equals(await readFile(path))) await writeWhole(path, onDisk);
    throw new Error('The editor could not save the file, which has unsaved changes. Ask the user to save it.');
  },

  remove: (path) => diskFiles.remove(path),
};

function replaceAll(document: vscode.TextDocument, text: string): Thenable<boolean> {
  const edit = new vscode.WorkspaceEdit();
  edit.replace(document.uri, new vscode.Range(0, 0, document.lineCount, 0), text);
  return vscode.workspace.applyEdit(edit);
}

function openDocument(path: string): vscode.TextDocument | undefined {
  const { fsPath } = vscode.Uri.file(path);
  return vscode.workspace.textDocuments.find(({ uri }) => uri.scheme === 'file' && uri.fsPath === fsPath);
}
