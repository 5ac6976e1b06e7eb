// The commands whose arguments are known only to choose what they work on, so that one rule can cover them all.

import { jqOnlyFilters } from './inline-scripts';
import { type Arguments, optionTable, type OptionTable, readArguments, valuesOf } from './program-options';

export interface Task {
  /** The words that say what is done, such as `npm run lint`. */
  stem: string;
  paths: string[];
  /** The values of options, which may be paths. */
  doubtful: string[];
}

interface Family {
  stem: RegExp;
  table: OptionTable;
  accepts?: (read: Arguments) => boolean;
}

const LAUNCHER =
  '(?:(?:uv|poetry|pdm|pipenv) run |(?:bundle|pnpm) exec |npx |bunx |pnpm |yarn )?(?:python[\\d.]* -m )?';
const CHECK_SCRIPT = '(?:test|lint|check|type-?check|build)(?:[:-][\\w:-]+)?';
const TEXT_OPTION = /^(-m|--message|--jq|--search)$/;
const LONGEST_STEM = 7;

const family = (stems: string, table: OptionTable, accepts?: Family['accepts']): Family => ({
  stem: new RegExp(`^(?:${stems})$`),
  table,
  accepts,
});

const JS_TESTS = `--run --watch --watchAll --coverage --no-coverage --silent --verbose --bail --ci --runInBand
  --passWithNoTests --reporter= --project= --grep= --testNamePattern= --testPathPattern= --test-name-pattern=`;

/** An option that rewrites files, names a program or skips a hook is in no table. */
const FAMILIES = [
  family(
    `(?:npm|pnpm|yarn|bun|mise) run ${CHECK_SCRIPT}|(?:pnpm|yarn) ${CHECK_SCRIPT}|(?:npm|bun) test`,
    optionTable('st:', `-- ${JS_TESTS} --quiet --noEmit`),
  ),
  family(
    `${LAUNCHER}(?:vitest|jest|mocha|playwright test)|node --test`,
    optionTable('g:t:', JS_TESTS),
    ({ operands }) => operands[0] !== 'init',
  ),
  family(`${LAUNCHER}(?:tsc|vue-tsc)`, optionTable('p:', '--noEmit --skipLibCheck --pretty --strict --project=')),
  family(
    `${LAUNCHER}(?:eslint|oxlint|stylelint|biome (?:check|lint)|prettier --check)`,
    optionTable('', '--quiet --ext= --max-warnings='),
  ),
  family(
    `${LAUNCHER}pytest`,
    optionTable(
      'lqsvxk:m:n:r:',
      `--co --collect-only --lf --ff --no-header --no-cov --cov --quiet --verbose --disable-warnings --tb= --maxfail=
      --durations= --timeout= --ignore= --deselect=`,
    ),
  ),
  family(
    `${LAUNCHER}(?:unittest|python[\\d.]* manage\\.py test)`,
    optionTable('bfvk:', '--keepdb --failfast --parallel'),
  ),
  family(
    `${LAUNCHER}(?:ruff check|(?:ruff format|black) --check|mypy|pyright|ty check|flake8|pylint)`,
    optionTable('q', '--strict --diff --statistics --ignore-missing-imports --select= --ignore= --output-format='),
  ),
  family(
    'go (?:test|build|vet)',
    optionTable(
      '',
      '-v -race -short -cover -failfast -json -benchmem -run= -skip= -count= -tags= -timeout= -bench= -benchtime= -parallel= -p= -list=',
    ),
  ),
  family('golangci-lint run', optionTable('v', '--timeout= --build-tags= --new-from-rev=')),
  family('gofmt', optionTable('', '-l -d -s -e')),
  family(
    'cargo (?:test|build|check|clippy|nextest run)',
    optionTable(
      'qvp:D:W:',
      `-- --all --workspace --lib --bins --tests --doc --all-targets --all-features --no-default-features --release --locked
      --offline --quiet --no-run --no-fail-fast --nocapture --exact --package= --test= --bin= --features= --test-threads=
      --message-format=`,
    ),
  ),
  family(
    'mix (?:test|compile|credo|dialyzer)',
    optionTable('', '--strict --trace --failed --warnings-as-errors --only= --seed= --max-failures='),
  ),
  family(`${LAUNCHER}(?:rspec|rubocop)|(?:bin/)?rails test`, optionTable('', '--fail-fast --format= --seed=')),
  family(
    'dotnet (?:test|build)|swift (?:test|build)',
    optionTable('v:', '--no-build --no-restore --filter= --verbosity='),
  ),
  family('mkdir', optionTable('p')),
  family('git add', optionTable('ANuv', '--all --update')),
  family('git commit', optionTable('aqsm:F:', '--all --quiet --signoff --allow-empty --message=')),
  family('git (?:checkout -b|switch -c)', optionTable('q')),
  // An address reaches another host, and a colon moves a local branch.
  family('git fetch', optionTable('q', '--all --tags --prune --quiet'), ({ operands }) =>
    operands.every((word) => /^\w[\w./-]*$/.test(word)),
  ),
  family(
    'gh (?:pr (?:view|list|checks|diff|status)|issue (?:view|list)|run (?:view|list|watch)|release (?:view|list))',
    optionTable(
      'q:L:R:',
      `--comments --log --log-failed --watch --exit-status --name-only --json= --jq= --repo= --state= --limit= --author=
      --label= --search= --head= --base= --branch= --workflow= --job= --interval=`,
    ),
    (read) =>
      valuesOf(read, /^(-q|--jq)$/).every(jqOnlyFilters) &&
      valuesOf(read, /^(-R|--repo)$/).every((name) => /^[\w-]+\/[\w.-]+$/.test(name)) &&
      !read.operands.some((word) => word.includes('://')),
  ),
];

export function taskOf(words: readonly string[]): Task | undefined {
  for (let length = 1; length <= Math.min(words.length, LONGEST_STEM) && !/\s/.test(words[length - 1]!); length++) {
    const stem = words.slice(0, length).join(' ');
    const found = FAMILIES.find((each) => each.stem.test(stem));
    if (!found) continue;
    const read = readArguments(words.slice(length), found.table);
    // `@file` brings in more arguments, and `:::` starts another task.
    if (!read || found.accepts?.(read) === false || read.operands.some((word) => /^(@|:::)/.test(word)))
      return undefined;
    const doubtful = read.options.filter(({ name }) => !TEXT_OPTION.test(name)).map(({ value }) => value);
    return { stem, paths: read.operands, doubtful };
  }
  return undefined;
}
