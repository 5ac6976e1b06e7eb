// The git commands that only read. An alias cannot take the name of any of them.

import { type Arguments, hasOption, optionTable, type OptionTable, readArguments } from './program-options';
import type { ReadPaths } from './readers';

export interface GitReading extends ReadPaths {
  /** When it prints what files hold, the arguments with which git lists those files instead. */
  listing?: string[];
}

const DIFF = `--stat --shortstat --numstat --name-only --name-status --summary --raw --patch --no-patch --unified --color
  --no-color --word-diff --no-ext-diff --no-renames --find-renames --diff-filter= --ignore-all-space --check`;
const HISTORY = optionTable(
  'bipswMn:G:S:U:#',
  `${DIFF} --oneline --format --pretty --abbrev-commit --all --branches --tags --remotes --graph --decorate --no-decorate
  --date= --since= --until= --after= --before= --author= --grep= --max-count= --skip= --merges --no-merges --first-parent
  --follow --reverse --left-right --cherry-pick --ancestry-path --not --count`,
);
const REFS = '--list --contains --merged --no-merged --points-at --sort= --format= --color --no-color';

const SUMMARY = /^(-s|--(stat|shortstat|numstat|name-only|name-status|summary|raw|no-patch))$/;
const PATCH = /^(-[pU]|--(patch|unified|word-diff|check))$/;
const PRESENTATION = /^(-[ps]$|--(format|pretty|oneline|graph|no-patch|name-status|check|find-renames|color)|-M$)/;

/** Without a listing option, an operand is a branch or tag to create. */
const listsRefs = (read: Arguments): boolean =>
  read.operands.length === 0 || hasOption(read, /^--(list|contains|merged|no-merged|points-at)$|^-l$/);

const SUBCOMMANDS = new Map<string, [OptionTable, ((read: Arguments) => boolean)?]>([
  ['status', [optionTable('bsz', '--short --branch --porcelain --ignored --untracked-files -u -uno -uall')]],
  ['diff', [optionTable('bpswMU:', `${DIFF} --cached --staged --merge-base --quiet --exit-code`)]],
  ['log', [HISTORY]],
  ['show', [HISTORY]],
  ['rev-list', [HISTORY]],
  [
    'reflog',
    [
      optionTable('n:#', '--oneline --date= --format --all'),
      ({ operands }) => operands.every((word) => /^(show|HEAD)$/.test(word)),
    ],
  ],
  ['shortlog', [optionTable('ens', '--all --no-merges --since=')]],
  ['blame', [optionTable('eswL:', '--porcelain --line-porcelain --date=')]],
  ['grep', [optionTable('EFiIlnPwA:B:C:e:', '--cached')]],
  ['ls-files', [optionTable('cdmosuz', '--cached --others --modified --deleted --exclude-standard --error-unmatch')]],
  ['ls-tree', [optionTable('dlrt', '--name-only')]],
  ['cat-file', [optionTable('est'), ({ options }) => options.length > 0]],
  ['check-ignore', [optionTable('qv')]],
  ['count-objects', [optionTable('vH')]],
  ['describe', [optionTable('', '--tags --always --abbrev --long --dirty')]],
  ['merge-base', [optionTable('', '--is-ancestor --all')]],
  [
    'rev-parse',
    [
      optionTable(
        'q',
        '--short --verify --abbrev-ref --symbolic-full-name --show-toplevel --git-dir --git-common-dir --is-inside-work-tree',
      ),
    ],
  ],
  ['branch', [optionTable('arv', `${REFS} --all --remotes --show-current`), listsRefs]],
  ['tag', [optionTable('l', REFS), listsRefs]],
  ['remote', [optionTable('v'), ({ operands }) => operands.length === 0 || operands[0] === 'get-url']],
  ['stash', [optionTable(''), ({ tail }) => tail.join(' ') === 'list']],
  ['worktree', [optionTable('', '--porcelain'), ({ operands }) => operands.join(' ') === 'list']],
]);

export function gitReadingOf([program, subcommand = '', ...args]: readonly string[]): GitReading | undefined {
  const [table, accepts] = (program === 'git' && SUBCOMMANDS.get(subcommand)) || [];
  // Alone, -U takes no value.
  const read = args.includes('-U') ? undefined : table && readArguments(args, table);
  if (!read || accepts?.(read) === false || (subcommand === 'stash' && args[0] !== 'list')) return undefined;

  const showsPatch = hasOption(read, PATCH) || (/^(diff|show)$/.test(subcommand) && !hasOption(read, SUMMARY));
  const operands = read.operands.slice(subcommand === 'grep' && !hasOption(read, /^-e$/) ? 1 : 0);
  // As in HEAD:FILE and :2:FILE.
  const blobs = operands.filter((word) => word.includes(':')).map((word) => word.slice(word.lastIndexOf(':') + 1));
  const listsOnly =
    !showsPatch && blobs.length === 0 && !/^(blame|grep)$/.test(subcommand) && !hasOption(read, /^-[GS]$/);
  const reading = { paths: [...operands, ...blobs], listsOnly };
  if (subcommand === 'grep') return { ...reading, listing: ['grep', '-lz', ...args] };
  if (!showsPatch) return reading;
  const format = subcommand === 'diff' ? [] : ['--format='];
  const selection = args.filter((word) => !PRESENTATION.test(word));
  return { ...reading, listing: [subcommand, '--name-only', '-z', '--no-renames', ...format, ...selection] };
}
