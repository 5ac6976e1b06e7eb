// The plugin in the user's own Claude Code. Everything is given by flags, for one run, and the client signs in by itself.

import { execFile } from 'node:child_process';
import { randomUUID } from 'node:crypto';
import { existsSync, rmSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { oneLine } from '../src/conversation/format';
import { claudeFolder } from '../src/transcripts/finding/client-folder';
import { projectName } from '../src/transcripts/finding/projects';
import { Transcript } from '../src/transcripts/transcript';
import { buildPlugin } from './plugin-bundle';
import type { Check } from './smoke-checks';
import { inTrial, judgeTrial, type Outcome, TASK } from './smoke-task';

export const PLUGIN_LIMIT = 1;
const PATIENCE_MS = 10 * 60_000;
/** An installed copy may be older than this checkout's, and would answer the same hooks. */
const ONLY_THIS_COPY = { enabledPlugins: { 'squashline@skills-dir': false, 'squashline@squashline': false } };

interface Result {
  is_error?: boolean;
  result?: string;
  errors?: string[];
  total_cost_usd?: number;
}

export function checkPlugin(program: string, model: string | undefined): Promise<Outcome> {
  return inTrial(async (trial) => {
    const name = projectName(trial.project);
    if (!name) throw new Error(`The temporary folder's path is too long for Claude Code: ${trial.project}`);
    // Where the client records this folder's conversations, of which the check's is the only one.
    const records = join(claudeFolder(process.env, homedir()), 'projects', name);
    const [plugin, id] = [join(trial.folder, 'plugin'), randomUUID()];
    await buildPlugin(plugin);
    const flags = Object.entries({
      '--plugin-dir': plugin,
      '--settings': JSON.stringify(ONLY_THIS_COPY),
      '--session-id': id,
      '--max-budget-usd': String(PLUGIN_LIMIT),
      '--tools': 'Read',
      '--allowedTools': 'mcp__squashline__compact_scope',
      '--permission-mode': 'dontAsk',
      '--output-format': 'json',
      ...(model && { '--model': model }),
    }).flat();
    try {
      const result = await runClient(program, [...flags, '--strict-mcp-config', '-p', TASK], trial.project);
      const remark = result.is_error ? oneLine(result.errors?.join(' ') ?? result.result ?? '', 300) : undefined;
      const checks: Check[] = [{ name: 'Claude Code runs', passed: !result.is_error, remark }];
      const path = join(records, `${id}.jsonl`);
      if (existsSync(path)) checks.push(...judgeTrial((await Transcript.open(path)).conversation, trial));
      else checks.push({ name: 'It records the conversation', passed: false });
      return { checks, dollars: result.total_cost_usd };
    } finally {
      rmSync(records, { recursive: true, force: true });
    }
  });
}

function runClient(program: string, args: string[], cwd: string): Promise<Result> {
  return new Promise((resolve) => {
    const child = execFile(program, args, { cwd, timeout: PATIENCE_MS }, (error, stdout, stderr) => {
      try {
        // With `verbose` in the user's settings, every message is listed and the result is the last.
        resolve([JSON.parse(stdout) as Result | Result[]].flat().at(-1)!);
      } catch {
        const cause = error?.killed ? 'It did not end in time.' : stderr || stdout || error?.message;
        resolve({ is_error: true, result: cause || 'It printed nothing.' });
      }
    });
    child.stdin!.end();
  });
}
