// Opens VS Code with the extension, on the sample conversation. `npm start -- FOLDER` chooses the workspace.
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { downloadAndUnzipVSCode } from '@vscode/test-electron';
import { CodeServer, obtainCodeServer } from './code-server';
import { CACHE, findProgram, main, ROOT, run, runNpmScript, VSIX } from './project';

const PROFILE = join(CACHE, 'start');
/** The browser keeps the API key by address, so the port stays the same whenever it can. */
const USUAL_PORT = 8080;
const env = { ...process.env, SQUASHLINE_OPEN_SAMPLE: '1' };

function workspaceFolder(): string {
  const named = process.argv[2];
  const folder = named ? resolve(process.env.INIT_CWD ?? '.', named) : join(PROFILE, 'playground');
  if (!named) mkdirSync(folder, { recursive: true });
  if (!existsSync(folder)) throw new Error(`${folder} does not exist. Name a folder to work in, or none.`);
  return folder;
}

function openDesktop(program: string, folder: string, flags: string[] = []): boolean {
  console.log('Opening VS Code. Look for the window titled [Extension Development Host].');
  return run(program, [...flags, '--new-window', `--extensionDevelopmentPath=${ROOT}`, folder], { env });
}

async function choosePort(): Promise<number> {
  if (process.env.PORT) return Number(process.env.PORT);
  const probe = createServer().listen(USUAL_PORT, '127.0.0.1');
  try {
    await once(probe, 'listening');
    await once(probe.close(), 'close');
    return USUAL_PORT;
  } catch {
    return 0;
  }
}

async function serve(server: CodeServer, folder: string): Promise<void> {
  if (!existsSync(server.settingsFile('User'))) {
    server.writeSettings('User', {
      'workbench.startupEditor': 'none',
      'workbench.secondarySideBar.defaultVisibility': 'hidden',
      'chat.disableAIFeatures': true,
    });
  }
  await server.install(VSIX);
  const address = await server.start(await choosePort(), []);
  for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => void server.stop());
  const generated = /^password: (.+)$/m.exec(readFileSync(server.configFile, 'utf8'))?.[1];
  const ownPassword = process.env.PASSWORD ?? process.env.HASHED_PASSWORD;
  console.log(`
Squashline is running on the sample conversation.

  Open      ${address}/?folder=${encodeURIComponent(folder).replaceAll('%2F', '/')}
  Password  ${ownPassword ? 'the one set in your environment' : generated}

Press Ctrl+C to stop.`);
}

main(async () => {
  const folder = workspaceFolder();
  if (!runNpmScript('package')) throw new Error('The build failed; see above.');

  // In a remote editor's terminal, `code` is a relay that cannot load an extension from a folder.
  const code = process.env.VSCODE_IPC_HOOK_CLI ? undefined : findProgram('code');
  if (code && openDesktop(code, folder)) return;

  const codeServer = obtainCodeServer();
  if (codeServer) return serve(new CodeServer(codeServer, PROFILE, env), folder);

  const desktop = await downloadAndUnzipVSCode({ cachePath: join(CACHE, 'vscode') }).catch((error: Error) => {
    throw new Error(`VS Code could not be downloaded (${error.message}). Put code, code-server or micromamba on PATH.`);
  });
  const profile = [
    `--user-data-dir=${join(PROFILE, 'desktop')}`,
    `--extensions-dir=${join(PROFILE, 'desktop-extensions')}`,
  ];
  if (!openDesktop(desktop, folder, profile)) throw new Error(`VS Code did not start. Install ${VSIX} in your editor.`);
});
