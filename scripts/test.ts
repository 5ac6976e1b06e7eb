// Runs every check, goes on after a failure, and ends with the totals. `npm test -- unit host` runs only those steps.
// A step that this machine lacks a program for is left out, with the reason. SQUASHLINE_EVERY_STEP=1 makes that a failure.
import { existsSync, mkdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { runHostSuite } from '../test/host-suite/runner';
import { corpusFolder } from '../test/support/corpus';
import { findChromium, NO_CHROMIUM } from './chromium';
import { NO_CODE_SERVER, obtainCodeServer } from './code-server';
import { downloadDesktopEditor } from './desktop-editor';
import { CACHE, findProgram, main, ROOT, run, runNpmScript } from './project';

interface Tally {
  passed: number;
  failed: number;
  skipped: number;
}

class CannotRun extends Error {}

/** A check that is not a test adds nothing to the passes, and one failure if it fails. */
function check(succeeded: boolean): Tally {
  return { passed: 0, failed: succeeded ? 0 : 1, skipped: 0 };
}

function vitest(project: string, ...filters: string[]): Tally {
  const reportFile = join(CACHE, `vitest-${project}-${process.pid}.json`);
  const args = [
    'run',
    ...filters,
    '--project',
    project,
    '--reporter=default',
    '--reporter=json',
    `--outputFile.json=${reportFile}`,
  ];
  const succeeded = run(process.execPath, [join(ROOT, 'node_modules/vitest/vitest.mjs'), ...args]);
  if (!existsSync(reportFile)) return check(false);
  const report = JSON.parse(readFileSync(reportFile, 'utf8'));
  rmSync(reportFile);
  // A file that does not load, or an unhandled error, fails the run without failing any test.
  const failed = Math.max(report.numFailedTests, succeeded ? 0 : 1);
  return { passed: report.numPassedTests, failed, skipped: report.numPendingTests };
}

/** Gets code-server and Chromium where it can, and otherwise says what is missing. */
function whyNoBrowserEditor(): string | undefined {
  if (!obtainCodeServer()) return NO_CODE_SERVER;
  // Only root's packages are installed unasked: that is a container, where nothing else provides a browser's libraries.
  if (process.getuid?.() === 0 && findProgram('apt-get')) run('sh', ['scripts/debian-packages.sh']);
  if (!findChromium())
    run(process.execPath, [join(ROOT, 'node_modules/playwright-core/cli.js'), 'install', 'chromium']);
  return findChromium() ? undefined : NO_CHROMIUM;
}

/** The path of desktop VS Code, unless code-server is at hand and `SQUASHLINE_TEST_EDITOR=desktop` is not set. */
async function desktopForHostSuite(): Promise<string | undefined> {
  const reason = process.env.SQUASHLINE_TEST_EDITOR === 'desktop' ? 'The desktop was asked for.' : whyNoBrowserEditor();
  if (!reason) return undefined;
  return downloadDesktopEditor().catch((error: Error) => {
    throw new CannotRun(`${reason} Also, ${error.message}.`);
  });
}

const STEPS: Record<string, () => Tally | Promise<Tally>> = {
  lint: () => check(runNpmScript('lint')),
  typecheck: () => check(runNpmScript('typecheck')),
  unit: () => vitest('unit'),
  package: () => check(runNpmScript('package')),
  async host() {
    const results = await runHostSuite(await desktopForHostSuite());
    for (const { name, error } of results) console.log(error ? `✗ ${name}\n${error}` : `✓ ${name}`);
    const failed = results.filter(({ error }) => error).length;
    return { passed: results.length - failed, failed, skipped: 0 };
  },
  e2e() {
    const reason = whyNoBrowserEditor();
    if (reason) throw new CannotRun(reason);
    return vitest('e2e', 'test/e2e');
  },
  interop() {
    if (!findProgram('tmux')) throw new CannotRun('tmux, which types into Claude Code, was not found. Put it on PATH.');
    return vitest('e2e', 'test/interop');
  },
};

main(async () => {
  const named = process.argv.slice(2);
  const unknown = named.find((name) => !Object.hasOwn(STEPS, name));
  if (unknown) throw new Error(`There is no step "${unknown}". Choose from ${Object.keys(STEPS).join(', ')}.`);
  const steps = Object.entries(STEPS).filter(([name]) => named.length === 0 || named.includes(name));
  mkdirSync(CACHE, { recursive: true });

  const total = check(true);
  const lines: string[] = [];
  for (const [name, step] of steps) {
    console.log(`\n== ${name}`);
    const started = Date.now();
    let tally = check(false);
    try {
      tally = await step();
    } catch (error) {
      console.error((error as Error).message);
      if (error instanceof CannotRun && process.env.SQUASHLINE_EVERY_STEP !== '1') {
        lines.push(`${name.padEnd(10)} not run. ${error.message}`);
        continue;
      }
    }
    total.passed += tally.passed;
    total.failed += tally.failed;
    const seconds = Math.round((Date.now() - started) / 1000);
    const skipped = tally.skipped > 0 ? `, ${tally.skipped} skipped` : '';
    lines.push(`${name.padEnd(10)} ${tally.failed > 0 ? 'FAILED' : 'ok'} (${seconds} s${skipped})`);
  }
  if (!findProgram('git')) lines.push('Tests that need a repository were skipped: git was not found.');
  if (!corpusFolder())
    lines.push('Tests on recorded conversations were skipped: those are not part of this repository.');
  console.log(`\n${lines.join('\n')}\n\n${total.passed} passed, ${total.failed} failed`);
  if (total.failed > 0) process.exitCode = 1;
});
