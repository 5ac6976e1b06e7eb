// What a command line needs before it runs: nothing, some rules, or the user's word each time.

import { delimiter, join, resolve } from 'node:path';
import { parseShell, type ShellCommand } from '../../activity/shell-line';
import { locate } from '../tools/places';
import type { PreparedCall, Workspace } from '../tools/workspace';
import { statOf } from '../tools/files/whole-write';
import { concernOfListing, repositoryAt } from './git-repository';
import { concernOfLine } from './path-concerns';
import { exactNeed, isHarmless, type Need, openNeed } from './rules';
import { type CommandStep, stepsOf } from './command-steps';
import { expandWildcards, expandWord } from './wildcards';

/** These change what the commands after them mean. */
const CHANGES_SHELL =
  /^(\.|source|eval|exec|builtin|command|export|unset|declare|typeset|local|readonly|let|read|mapfile|readarray|getopts|printf|test|\[|set|shopt|alias|hash|enable|trap|cd|pushd|popd)$/;
/** They cannot change what a command runs. */
const HARMLESS_VARIABLE =
  /^((CI|NO_COLOR|FORCE_COLOR|LANG|LC_ALL|TZ|RUST_BACKTRACE|RUST_LOG|CGO_ENABLED|PYTHONUNBUFFERED)=[\w.-]*|(NODE|MIX|RAILS)_ENV=test|(GIT_)?PAGER=cat)$/;
const ACTIVATES_PYTHON = /^(\.|source) \.?venv\/bin\/activate$/;
/** What a wildcard in the same line will match cannot be known yet, and a new name could pass for an option. */
const MAKES_NAMES = /^(mkdir|git (checkout|switch))/;
/** Each asks the disk or git some questions, so a longer line is simply shown to the user. */
const MOST_STEPS = 100;

type Finding = { need?: Need; concern?: string };

export async function assessLine(workspace: Workspace, text: string): Promise<Pick<PreparedCall, 'concern' | 'needs'>> {
  const line = parseShell(text);
  const steps = await stepsOf(line, workspace.cwd);
  let concern = await concernOfLine(workspace, line, steps);
  if (!steps || !line.plain || !workspace.shell.parsed || steps.length > MOST_STEPS) return { concern };

  const needs: Need[] = [];
  let pipeline: ShellCommand[] = [];
  for (const step of steps) {
    pipeline = step.command.joint === '|' ? [...pipeline, step.command] : [step.command];
    const finding = (await findingIfKnown(workspace, step, steps)) ?? {
      need: await needOfUnknown(workspace, step, pipeline),
    };
    if (finding.need) needs.push(finding.need);
    concern ??= finding.concern;
  }
  return { concern, needs };
}

async function findingIfKnown(
  workspace: Workspace,
  step: CommandStep,
  steps: CommandStep[],
): Promise<Finding | undefined> {
  const { command, words, reading, task } = step;
  const variablesAreKnown = step.variables.every((variable) => HARMLESS_VARIABLE.test(variable));
  const takesInput = reading !== undefined || task?.stem === 'git commit';
  const redirectsAreKnown = command.redirects.every(
    (redirect) => isHarmless(redirect) || (takesInput && /^<(<[<-]?)?$/.test(redirect.operator)),
  );
  if (!(reading ?? task) || !variablesAreKnown || !redirectsAreKnown || !(await wildcardsArePaths(step)))
    return undefined;
  if (command.wildcards.some(Boolean) && steps.some((each) => each !== step && MAKES_NAMES.test(each.task?.stem ?? '')))
    return undefined;
  const isGit = words[0] === 'git';
  if ((reading || isGit) && (await isShadowed(workspace, step))) return undefined;
  const need = task && openNeed(task.stem, words);
  return isGit ? findingOfGit(workspace, step, listingOf(step, steps), need) : { need };
}

/** The arguments with which git lists the files that the line prints because of this step. */
function listingOf({ reading, task }: CommandStep, steps: CommandStep[]): string[] | undefined {
  if (task?.stem !== 'git add' || !steps.some((each) => each.reading?.listing)) return reading?.listing;
  return ['ls-files', '-zmo', '--exclude-standard', '--', ...(task.paths.length > 0 ? task.paths : [':/'])];
}

async function findingOfGit(
  workspace: Workspace,
  step: CommandStep,
  listing: string[] | undefined,
  taskNeed?: Need,
): Promise<Finding | undefined> {
  const { words, folders } = step;
  const finding: Finding = { need: taskNeed };
  for (const folder of folders) {
    const isInside = await locate(workspace, folder).then(
      ({ outside }) => !outside,
      () => false,
    );
    const repository = isInside ? await repositoryAt(workspace, folder) : undefined;
    if (!repository) return undefined;
    // A repository that starts above the workspace shows files outside it.
    if (!repository.inside) finding.need ??= openNeed(`git ${words[1]}`, words);
    if (words[1] === 'remote' && repository.holdsLogin) finding.concern = 'The address of a remote holds a login.';
    if (!listing) continue;
    const args = await Promise.all(listing.map((word) => expandWord(step.command, word, folder)));
    finding.concern ??= await concernOfListing(workspace, folder, args.flat());
  }
  return finding;
}

async function needOfUnknown(workspace: Workspace, step: CommandStep, pipeline: ShellCommand[]): Promise<Need> {
  const { words, shellFolders } = step;
  if (CHANGES_SHELL.test(words[0] ?? '') && !ACTIVATES_PYTHON.test(words.join(' '))) return {};
  const place =
    shellFolders.length === 1 ? await locate(workspace, shellFolders[0]!).catch(() => undefined) : undefined;
  return exactNeed(pipeline, words, place?.path);
}

/** A file's name must not become an option, a script or a file to write. */
async function wildcardsArePaths({
  command,
  words,
  shellFolders,
  folders,
  reading,
  task,
}: CommandStep): Promise<boolean> {
  const { paths } = (reading ?? task)!;
  const count = (list: string[], word: string): number => list.filter((each) => each === word).length;
  for (const [index, wildcard] of command.wildcards.entries()) {
    if (!wildcard) continue;
    const word = command.words[index]!;
    const takesMany = !/^(cd|uniq|xxd|base64|test|\[)$/.test(words[0]!) && folders === shellFolders;
    const isPath = words[0] === 'echo' || (takesMany && count(paths, word) === count(command.words, word));
    for (const folder of shellFolders) {
      const matches = await expandWildcards(folder, wildcard);
      if (!matches?.every((match) => isPath && /^[^-@:+]/.test(match) && !match.includes(':'))) return false;
    }
  }
  return true;
}

/** The workspace has a program of this name, in a folder that is on the PATH. */
async function isShadowed(workspace: Workspace, { command, words, shellFolders }: CommandStep): Promise<boolean> {
  const env = workspace.env();
  const entries = (env.PATH ?? env.Path ?? '').split(delimiter);
  for (const folder of new Set(shellFolders.flatMap((from) => entries.map((entry) => resolve(from, entry))))) {
    for (const program of new Set([command.words[0]!, words[0]!])) {
      const isThere = await statOf(join(folder, program)).catch(() => undefined);
      if (isThere && !(await locate(workspace, folder)).outside) return true;
    }
  }
  return false;
}
