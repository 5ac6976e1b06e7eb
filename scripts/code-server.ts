// code-server is VS Code's workbench and extension host, shown in a browser.
import { type ChildProcess, execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE, findProgram, run } from './project';

const CONDA_PREFIX = join(CACHE, 'code-server');
const CONDA_ENTRY = join(CONDA_PREFIX, 'share/code-server/out/node/entry.js');

export const NO_CODE_SERVER = 'code-server was not found. Put code-server or micromamba on PATH and try again.';

type Command = [program: string, ...args: string[]];

/** Finds code-server, or installs it into .cache from conda-forge where micromamba is at hand. */
export function obtainCodeServer(): Command | undefined {
  const onPath = findProgram('code-server');
  if (onPath) return [onPath];
  const micromamba = findProgram('micromamba');
  if (!existsSync(CONDA_ENTRY) && micromamba) {
    console.log(`Installing code-server into ${CONDA_PREFIX}`);
    run(micromamba, [
      'create',
      '--yes',
      '--quiet',
      '--prefix',
      CONDA_PREFIX,
      '--channel',
      'conda-forge',
      'code-server',
    ]);
  }
  // The package's own launcher splits paths at spaces and takes whichever Node is on PATH.
  return existsSync(CONDA_ENTRY) ? [join(CONDA_PREFIX, 'bin/node'), CONDA_ENTRY] : undefined;
}

/** A code-server that keeps its configuration, settings and extensions in one folder. */
export class CodeServer {
  readonly configFile: string;
  /** All that the server has printed. */
  output = '';
  private readonly program: string;
  private readonly args: string[];
  private readonly env: NodeJS.ProcessEnv;
  private child: ChildProcess | undefined;

  constructor(
    [program, ...args]: Command,
    private readonly profile: string,
    env: NodeJS.ProcessEnv,
  ) {
    this.configFile = join(profile, 'config.yaml');
    this.program = program;
    this.args = [...args, '--config', this.configFile];
    this.args.push('--user-data-dir', join(profile, 'data'), '--extensions-dir', join(profile, 'extensions'));
    // With VSCODE_IPC_HOOK_CLI, as in an editor's terminal, code-server would hand over to that editor.
    this.env = { ...env, EXTENSIONS_GALLERY: '{}', VSCODE_IPC_HOOK_CLI: undefined };
  }

  settingsFile(scope: 'User' | 'Machine'): string {
    return join(this.profile, 'data', scope, 'settings.json');
  }

  writeSettings(scope: 'User' | 'Machine', settings: Record<string, unknown>): void {
    mkdirSync(join(this.profile, 'data', scope), { recursive: true });
    writeFileSync(this.settingsFile(scope), JSON.stringify(settings, undefined, 2));
  }

  async install(vsix: string): Promise<void> {
    await promisify(execFile)(this.program, [...this.args, '--install-extension', vsix, '--force'], { env: this.env });
  }

  /** Serves on loopback and gives the address. Port 0 takes any free one. */
  start(port: number, flags: string[]): Promise<string> {
    const quiet = ['--disable-telemetry', '--disable-update-check', '--disable-getting-started-override'];
    const args = [...this.args, '--bind-addr', `127.0.0.1:${port}`, ...quiet, ...flags];
    const child = (this.child = spawn(this.program, args, { env: this.env, stdio: ['ignore', 'pipe', 'pipe'] }));
    const kill = (): void => void child.kill();
    process.once('exit', kill);
    return new Promise((resolve, reject) => {
      const read = (chunk: Buffer): void => {
        this.output += chunk.toString();
        const address = /HTTP server listening on (http:\/\/[\d.:]+)\//.exec(this.output)?.[1];
        if (address) resolve(address);
      };
      child.stdout.on('data', read);
      child.stderr.on('data', read);
      child.on('error', reject).on('exit', () => {
        process.off('exit', kill);
        reject(new Error(`code-server stopped before it was ready:\n${this.output}`));
      });
    });
  }

  async stop(): Promise<void> {
    if (this.child?.kill()) await once(this.child, 'exit');
  }
}
