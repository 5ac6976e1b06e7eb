// What the usual programs of the main ecosystems do, judged from one simple command.

import type { CallKind } from '../conversation/parts';

export interface Action {
  /** Absent for a command that says nothing about the work, such as `cd` or `echo`. */
  kind?: CallKind;
  /** The command without the wrappers around it. */
  words: string[];
  reads?: string[];
  writes?: string[];
}

const names = (list: string): Set<string> => new Set(list.split(/\s+/));

const SILENT = names(
  'cd pushd popd echo printf true false : set export unset sleep source . exit test [ read local wait',
);
const WRAPPERS = names('env time timeout sudo nice nohup command exec xargs npx bunx pnpx uvx xvfb-run stdbuf rtk');
const LAUNCHERS =
  /^(?:(?:uv|poetry|pipenv|pdm|hatch|rye|pipx) run|(?:bundle|npm|pnpm|yarn|mise) (?:exec|dlx|x)|go tool)$/;
const READERS = names('cat head tail less more nl bat sed');
const SEARCHERS =
  names(`grep egrep fgrep rg ag ack find fd ls tree wc stat file du df which type pwd awk jq yq sort uniq
  cut tr diff cmp comm column xxd od strings basename dirname realpath readlink md5 md5sum shasum sha256sum date ps pgrep
  lsof whoami uname printenv man`);
const TESTERS = names(`pytest py.test unittest tox nox jest vitest mocha ava karma rspec phpunit pest ctest gotestsum
  ginkgo bats busted prove`);
const LINTERS = names(`eslint oxlint biome prettier oxfmt stylelint knip ruff flake8 pylint mypy pyright ty black isort
  golangci-lint staticcheck gofmt gofumpt goimports rustfmt rubocop standardrb phpstan phpcs psalm shellcheck ktlint
  swiftlint clang-tidy clang-format pre-commit markdownlint actionlint hadolint`);
const BUILDERS = names('tsc tsgo vue-tsc gcc g++ cc clang clang++ javac kotlinc rustc webpack esbuild rollup msbuild');
/** Programs whose subcommand or task says what they do. */
const RUNNERS =
  names(`npm pnpm yarn bun deno nx turbo lerna go cargo make gmake just task mise rake rails mix rebar3 mvn
  mvnw gradle gradlew sbt lein dotnet swift xcodebuild flutter dart zig bazel buck2 cmake ninja meson stack cabal dune
  composer artisan manage.py playwright cypress vite next ng docker terraform`);
const BUILD_BY_DEFAULT = names('make gmake ninja cmake xcodebuild');
const NOT_A_TASK = names(
  'install add remove uninstall get mod list ls doc env info view why init new exec logs ps pull',
);
/** With one of these, a program describes itself or its tests and runs nothing. */
const ONLY_LISTS = names('--version --help --collect-only --co --markers --fixtures --listTests --list-tests -list');
const INTERPRETERS = /^(?:python[\d.]*|py|node|bash|sh|zsh|php|ruby|tsx)$/;
const GIT_READERS =
  names(`status log diff show blame grep ls-files ls-tree ls-remote rev-parse rev-list cat-file describe
  shortlog reflog merge-base branch remote`);

const TASKS: [CallKind, RegExp][] = [
  ['test', /(?:^|[:_.-])(?:tests?|specs?|e2e|nextest|verify|ci|precommit)(?:$|[:_.A-Z-])/],
  [
    'lint',
    /(?:^|[:_.-])(?:lint|vet|clippy|fmt|format|check|type-?check|credo|dialyzer|analy[sz]e|validate)(?:$|[:_.A-Z-])/,
  ],
  ['build', /(?:^|[:_.-])(?:build|compile|assemble|package|tsc)(?:$|[:_.A-Z-])/],
];

export function actionOf(command: readonly string[]): Action {
  const words = unwrap(command);
  const [program = '', ...args] = words;
  if (program === '' || SILENT.has(program)) return { words };
  if (args.some((arg) => ONLY_LISTS.has(arg))) return { kind: 'search', words };
  if ((program === 'sed' || program === 'perl') && args.some((arg) => /^(?:-[a-zE0]{0,3}i|--in-place)/.test(arg)))
    return { kind: 'edit', words, writes: scriptedFiles(args) };
  if (program === 'tee') return { words, writes: operands(args) };
  if (READERS.has(program)) {
    const reads = program === 'sed' ? scriptedFiles(args) : operands(args).filter((arg) => !/^\+?\d+$/.test(arg));
    return reads.length > 0 ? { kind: 'read', words, reads } : { words };
  }
  return { kind: kindOf(program, args), words };
}

/** Its first operand says what it does. */
export function isTaskRunner(program: string): boolean {
  return RUNNERS.has(program);
}

function operands(args: readonly string[]): string[] {
  return args.filter((arg) => arg !== '' && !arg.startsWith('-'));
}

function kindOf(program: string, args: string[]): CallKind {
  if (SEARCHERS.has(program)) return args.includes('-delete') ? 'run' : 'search';
  if (TESTERS.has(program)) return 'test';
  if (LINTERS.has(program)) return 'lint';
  if (BUILDERS.has(program)) return 'build';
  if (program === 'patch') return 'edit';
  if (program === 'git' || program === 'jj' || program === 'hg') return versionControlKind(args);
  if (program === 'gh' || program === 'glab') return forgeKind(args);
  if (program === 'node' && args.includes('--test')) return 'test';
  if (RUNNERS.has(program)) {
    const tasks = operands(args).slice(0, 3);
    if (NOT_A_TASK.has(tasks[0] ?? '') || (program === 'npm' && tasks[0] === 'ci')) return 'run';
    const hasOneVerb = /^(?:go|cargo|dotnet|swift|docker)$/.test(program);
    const kind = taskKind(hasOneVerb ? tasks.slice(0, 1) : tasks.filter((task) => !task.includes('/')));
    if (kind) return kind;
    return BUILD_BY_DEFAULT.has(program) && !tasks.includes('clean') ? 'build' : 'run';
  }
  return (/\.(?:sh|py|[cm]?[jt]s|rb)$/.test(program) && taskKind([program])) || 'run';
}

function taskKind(tasks: string[]): CallKind | undefined {
  return TASKS.find(([, pattern]) => tasks.some((task) => pattern.test(task)))?.[0];
}

function versionControlKind(args: string[]): CallKind {
  const verb = args.find((arg, index) => !arg.startsWith('-') && !/^-[cC]$/.test(args[index - 1] ?? '')) ?? '';
  if (verb === 'commit') return args.includes('--dry-run') ? 'search' : 'commit';
  if (verb === 'apply') return 'edit';
  return GIT_READERS.has(verb) ? 'search' : 'run';
}

function forgeKind(args: string[]): CallKind {
  const [noun = '', verb = ''] = operands(args);
  if (noun === 'pr' || noun === 'mr') {
    if (verb === 'create' || verb === 'merge') return 'commit';
    if (verb === 'diff' || verb === 'review' || args.some((arg) => /^--comments$|\breviews\b/.test(arg)))
      return 'review';
  }
  if (noun === 'api' && args.some((arg) => /pulls\/\d+\/(?:comments|reviews)|reviewThreads/.test(arg))) return 'review';
  return /^(?:view|list|status|checks)$/.test(verb) ? 'search' : 'run';
}

/** The files after a `sed` or `perl` script. */
function scriptedFiles(args: string[]): string[] {
  const isScript = (index: number): boolean => /^-[a-z0]*e$/.test(args[index - 1] ?? '');
  const rest = operands(args.filter((_, index) => !isScript(index)));
  return args.some((_, index) => isScript(index)) ? rest : rest.slice(1);
}

/** Peels `env A=1 timeout 60 uv run python -m pytest` down to `pytest`. */
function unwrap(command: readonly string[]): string[] {
  let start = 0;
  const programAt = (index: number): string => command[index]?.slice(command[index].lastIndexOf('/') + 1) ?? '';
  for (;;) {
    const program = programAt(start);
    const next = command[start + 1] ?? '';
    if (WRAPPERS.has(program)) start += 1;
    else if (LAUNCHERS.test(`${program} ${next}`)) start += 2;
    else if (INTERPRETERS.test(program) && (next === '-m' || /^[^-]/.test(next))) start += 1;
    else if (/^(?:pnpm|yarn|bun)$/.test(program) && [TESTERS, LINTERS, BUILDERS].some((set) => set.has(next)))
      start += 1;
    else return start < command.length ? [program, ...command.slice(start + 1)] : [];
    while (/^(?:-|\d+[smh]?$|\w+=)/.test(command[start] ?? '')) start++;
  }
}
