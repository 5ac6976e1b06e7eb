// Opens VS Code with the extension, on the sample conversation. `npm start -- FOLDER` chooses the workspace.
import { once } from 'node:events';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { CodeServer, obtainCodeServer } from './code-server';
import { downloadDesktopEditor, findDesktopEditor } from './desktop-editor';
import { CACHE, main, ROOT, run, runNpmScript, VSIX } from './project';

const PROFILE = join(CACHE, 'start');
/** The browser keeps the API key by address, so the port stays the same whenever it can. */
const USUAL_PORT = 8080;
const env = { ...process.env, SQUASHLINE_OPEN_SAMPLE: '1' };

/** It lies outside this checkout, whose repository and rules are not the sample's, and is kept from run to run. */
function playground(): string {
  const record = join(PROFILE, 'playground.txt');
  const known = existsSync(record) && readFileSync(record, 'utf8');
  if (known && existsSync(known)) return known;
  const folder = join(mkdtempSync(join(tmpdir(), 'squashline-')), 'playground');
  for (const each of [folder, PROFILE]) mkdirSync(each, { recursive: true });
  writeFileSync(record, folder);
  return folder;
}

function workspaceFolder(): string {
  const named = process.argv[2];
  const folder = named ? resolve(process.env.INIT_CWD ?? '.', named) : playground();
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

  const code = findDesktopEditor();
  if (code && openDesktop(code, folder)) return;

  const codeServer = obtainCodeServer();
  if (codeServer) return serve(new CodeServer(codeServer, PROFILE, env), folder);

  const desktop = await downloadDesktopEditor().catch((error: Error) => {
    throw new Error(`No editor was found, and ${error.message}. Install VS Code or code-server, then try again.`);
  });
  const profile = [
    `--user-data-dir=${join(PROFILE, 'desktop')}`,
    `--extensions-dir=${join(PROFILE, 'desktop-extensions')}`,
  ];
  if (!openDesktop(desktop, folder, profile)) throw new Error(`VS Code did not start. Install ${VSIX} in your editor.`);
});
