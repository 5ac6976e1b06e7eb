// Runs suite.ts against the built extension, on code-server or on desktop VS Code.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { pathToFileURL } from 'node:url';
import { runTests } from '@vscode/test-electron';
import { build } from 'esbuild';
import { CACHE, ROOT } from '../../scripts/project';
import { Sandbox } from '../support/editor/sandbox';
import { Workbench } from '../support/editor/workbench';
import { type CaseResult, REPORT_VARIABLE } from './report';

const SUITE_TIMEOUT_MS = 300_000;
/** What a desktop program needs from the environment to open a window. */
const DESKTOP_VARIABLES = /^(DISPLAY|XAUTHORITY|WAYLAND_DISPLAY|XDG_RUNTIME_DIR|SYSTEMROOT|COMSPEC|TE?MP)$/i;

/** Without the path of a desktop VS Code, it runs on code-server. */
export async function runHostSuite(desktop?: string): Promise<CaseResult[]> {
  mkdirSync(CACHE, { recursive: true });
  // Inside the extension's folder, so that the suite gets the extension's own `vscode` module.
  const folder = mkdtempSync(join(CACHE, 'host-suite-'));
  const [suite, report] = [join(folder, 'suite.js'), join(folder, 'report.json')];
  try {
    const entryPoints = [join(ROOT, 'test/host-suite/suite.ts')];
    await build({ entryPoints, outfile: suite, bundle: true, platform: 'node', external: ['vscode'] });
    await (desktop ? onDesktop(desktop, suite, report) : onCodeServer(suite, report));
    const results: CaseResult[] = JSON.parse(readFileSync(report, 'utf8'));
    if (results.length === 0) throw new Error('The host suite has no cases.');
    return results;
  } finally {
    rmSync(folder, { recursive: true });
  }
}

async function onCodeServer(suite: string, report: string): Promise<void> {
  const workbench = new Workbench({ env: { [REPORT_VARIABLE]: report } });
  try {
    await workbench.open((host) => {
      const remote = (path: string) => `vscode-remote://${host}${pathToFileURL(path).pathname}`;
      const payload = { extensionDevelopmentPath: remote(ROOT), extensionTestsPath: remote(suite) };
      return { payload: JSON.stringify(Object.entries(payload)) };
    });
    const deadline = Date.now() + SUITE_TIMEOUT_MS;
    while (!existsSync(report)) {
      if (Date.now() > deadline) throw new Error(`The host suite did not finish.\n${workbench.errors.join('\n')}`);
      await sleep(100);
    }
  } finally {
    await workbench.close();
  }
}

async function onDesktop(program: string, suite: string, report: string): Promise<void> {
  const sandbox = new Sandbox();
  // These are laid over the runner's own environment, so what must not pass is named and left undefined.
  const cleared = Object.entries(process.env).map(([name, value]) => [
    name,
    DESKTOP_VARIABLES.test(name) ? value : undefined,
  ]);
  try {
    await runTests({
      vscodeExecutablePath: program,
      extensionDevelopmentPath: ROOT,
      extensionTestsPath: suite,
      extensionTestsEnv: { ...Object.fromEntries(cleared), ...sandbox.env, [REPORT_VARIABLE]: report },
      launchArgs: [
        sandbox.workspace,
        '--use-inmemory-secretstorage',
        `--user-data-dir=${join(sandbox.root, 'data')}`,
        `--extensions-dir=${join(sandbox.root, 'extensions')}`,
      ],
    });
  } finally {
    sandbox.remove();
  }
}
