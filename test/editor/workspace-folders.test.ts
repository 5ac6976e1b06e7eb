import { expect, test, vi } from 'vitest';
import { EditorServices } from '../../src/editor/editor-services';
import { mentionsOf } from '../../src/editor/mention-completion';
import { Sandbox, writeFiles } from '../support/editor/sandbox';

const editor = vi.hoisted(() => ({ folders: [] as string[], foldersChanged: () => {} }));
vi.mock('vscode', () => ({
  workspace: {
    get workspaceFolders() {
      return editor.folders.map((fsPath) => ({ uri: { scheme: 'file', fsPath } }));
    },
    getConfiguration: () => ({ get: () => undefined }),
    onDidChangeWorkspaceFolders: (listener: () => void) => (editor.foldersChanged = listener),
    onDidGrantWorkspaceTrust() {},
    onDidChangeConfiguration() {},
  },
  env: {},
  Disposable: { from() {} },
  EventEmitter: class {
    fire() {}
  },
}));

function openFolders(...folders: string[]) {
  editor.folders = folders;
  editor.foldersChanged();
}

test('folders count from when they arrive, even if the extension started with none', async ({ onTestFinished }) => {
  const sandbox = new Sandbox();
  onTestFinished(() => sandbox.remove());
  const [web, api] = [`${sandbox.root}/web`, `${sandbox.root}/api`];
  writeFiles(sandbox.root, { 'web/page.ts': '', 'api/routes.ts': '' });
  const services = new EditorServices({ secrets: { onDidChange() {} } } as never);
  const offered = async () => (await mentionsOf(services, '.ts')).map(({ text }) => text);
  expect(await offered()).toEqual([]);

  openFolders(web);
  expect(await offered()).toEqual(['page.ts']);
  openFolders(web, api);
  expect(await offered()).toEqual(['page.ts', '../api/routes.ts']);
  openFolders(api);
  expect([services.workspace, await offered()]).toEqual([api, ['routes.ts']]);
});
