// How often the commands of recorded conversations ask, for someone who clicks Always whenever it is offered.
// Commands are judged and never run. `npm run bench -- approvals FOLDER` takes another folder of transcripts.

import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, realpathSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { judge } from '../src/agent/permissions/judge';
import { Toolbox } from '../src/agent/tools/toolbox';
import { Builder } from '../test/support/builder';
import { corpusFiles } from '../test/support/corpus';

interface Recorded {
  project: string;
  time: string;
  command: string;
}

interface Entry {
  cwd?: string;
  timestamp?: string;
  message?: { content?: string | { type: string; name?: string; id: string; input?: { command?: string } }[] };
}

/** Recordings have some torn lines. */
function entryOf(line: string): Entry {
  try {
    return JSON.parse(line) ?? {};
  } catch {
    return {};
  }
}

/** By the id of the call, since a resumed conversation repeats earlier ones. */
function recordedCommands(files: string[]): Recorded[] {
  const calls = new Map<string, Recorded>();
  for (const file of files) {
    let project: string | undefined;
    for (const line of readFileSync(file, 'utf8').split('\n')) {
      const { cwd, timestamp: time = '', message } = entryOf(line);
      project ??= cwd;
      for (const { type, name, id, input } of Array.isArray(message?.content) ? message.content : [])
        if (project && type === 'tool_use' && name === 'Bash' && input?.command)
          calls.set(id, { project, time, command: input.command });
    }
  }
  return [...calls.values()].sort((a, b) => a.time.localeCompare(b.time));
}

/** A Windows folder is also written with forward slashes, and as Git's bash names it. */
function moved(command: string, from: string, to: string): string {
  const forward = from.replaceAll('\\', '/');
  const spellings = [from, forward, forward.replace(/^(\w):/, (_, drive: string) => `/${drive.toLowerCase()}`)];
  return [...new Set(spellings)].reduce((text, spelling) => text.replaceAll(spelling, to), command);
}

type Outcome = 'only reads' | 'a rule covers it' | 'asks, with Always' | 'asks, with no rule' | 'always asks';

/** The project is an empty repository, and starts with no rules. */
async function outcomesIn(cwd: string, commands: Recorded[]): Promise<Outcome[]> {
  const env = { PATH: process.env.PATH, HOME: `${cwd}-home` };
  mkdirSync(cwd);
  execFileSync('git', ['init', '-q'], { cwd, env });
  const toolbox = new Toolbox({ cwd, env, secrets: () => [] });
  const { conversation } = new Builder({ cwd });
  const prefixes: string[] = [];
  const outcomes: Outcome[] = [];
  for (const { command, project } of commands) {
    const input = { command: moved(command, project, cwd) };
    const call = await toolbox.prepare({ type: 'tool_use', id: 'call', name: 'bash', input }, conversation);
    const ruling = judge(call, { mode: 'ask', prefixes, trusted: true });
    if (ruling.verdict !== 'ask') outcomes.push(call.needs?.length ? 'a rule covers it' : 'only reads');
    else if (ruling.always) outcomes.push('always asks');
    else outcomes.push(ruling.approval.always ? 'asks, with Always' : 'asks, with no rule');
    if (ruling.verdict === 'ask') prefixes.push(...(ruling.approval.always ?? []));
  }
  return outcomes;
}

function shareAsked(outcomes: Outcome[]): number {
  return outcomes.filter((outcome) => outcome.includes('asks')).length / outcomes.length;
}

async function main(folder: string | undefined): Promise<void> {
  const commands = recordedCommands(folder ? readdirSync(folder).map((name) => join(folder, name)) : corpusFiles());
  if (commands.length === 0) return console.log('No recorded conversations are at hand.');
  const scratch = realpathSync(mkdtempSync(join(tmpdir(), 'squashline-bench-')));
  process.on('exit', () => rmSync(scratch, { recursive: true, force: true }));
  const projects: Outcome[][] = [];
  for (const name of new Set(commands.map(({ project }) => project))) {
    const own = commands.filter(({ project }) => project === name);
    projects.push(await outcomesIn(join(scratch, `project-${projects.length}`), own));
  }

  const all = projects.flat();
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
  console.log(`${all.length} commands in ${projects.length} project folders: ${percent(shareAsked(all))} ask`);
  console.log(`At most half ask in ${projects.filter((each) => shareAsked(each) <= 0.5).length} of the folders`);
  for (const outcome of new Set(all.toSorted()))
    console.log(`  ${outcome}: ${percent(all.filter((each) => each === outcome).length / all.length)}`);
}

void main(process.argv[2]);
