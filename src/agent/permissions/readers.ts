// The commands that are known to change nothing and to run no other program, and the files that each reads.

import { awkOnlyPrints, findOnlyLists, jqOnlyFilters, sedOnlyPrints } from './inline-scripts';
import { type Arguments, hasOption, optionTable, type OptionTable, readArguments, valuesOf } from './program-options';

export interface ReadPaths {
  paths: string[];
  /** Words that some versions of the program take as paths. */
  doubtful?: string[];
  /** It shows names and sizes, and nothing of what files hold. */
  listsOnly?: boolean;
  /** It also reads the files under its paths. */
  descent?: Descent;
}

export interface Descent {
  followsLinks: boolean;
  skipsHidden: boolean;
  /** Patterns of file names. With any, it reads no other file. */
  only: string[];
  /** Patterns of the files' and folders' names that it leaves out. */
  skippedFiles: string[];
  skippedFolders: string[];
}

type Reader = (args: string[]) => ReadPaths | undefined;

export const WHOLE_DESCENT: Descent = {
  followsLinks: false,
  skipsHidden: false,
  only: [],
  skippedFiles: [],
  skippedFolders: [],
};

const files = ({ operands }: Arguments): ReadPaths => ({ paths: operands });
const names = ({ operands }: Arguments): ReadPaths => ({ paths: operands, listsOnly: true });
const noFiles = (): ReadPaths => ({ paths: [] });
/** A second operand is a file to write. */
const oneFile = (read: Arguments): ReadPaths | undefined => (read.tail.length < 2 ? files(read) : undefined);

function reader(table: OptionTable, interpret: (read: Arguments) => ReadPaths | undefined = files): Reader {
  return (args) => {
    const read = readArguments(args, table);
    const reading = read && interpret(read);
    return reading && { ...reading, doubtful: read.tail.slice(1).filter(() => reading.paths.length > 0) };
  };
}

/** For a program that reads joined letters in a way of its own: `tree -Io a b` writes to b. */
function unclustered(read: Reader): Reader {
  return (args) => (args.some((word) => /^-[^-]./.test(word)) ? undefined : read(args));
}

const grep = reader(
  optionTable(
    'abcEFGhHiIlLnoPqrRsvwxzZA:B:C:e:m:#',
    `--color --colour --count --extended-regexp --fixed-strings --ignore-case --invert-match --line-number --line-buffered
    --files-with-matches --files-without-match --only-matching --quiet --recursive --no-filename --with-filename
    --word-regexp --include= --exclude= --exclude-dir= --max-count= --regexp= --binary-files=`,
  ),
  (read) => {
    const paths = searched(read);
    if (!hasOption(read, /^(-[rR]|--recursive)$/)) return { paths };
    const [only, skipped] = [valuesOf(read, /^--include$/), valuesOf(read, /^--exclude$/)];
    // When both are given, their order decides.
    const narrowing = only.length > 0 && skipped.length > 0 ? {} : { only, skippedFiles: skipped };
    const skippedFolders = valuesOf(read, /^--exclude-dir$/);
    return {
      paths,
      descent: { ...WHOLE_DESCENT, ...narrowing, skippedFolders, followsLinks: hasOption(read, /^-R$/) },
    };
  },
);

const ripgrep = reader(
  optionTable(
    'acFHIilLnNoPqsSuUvwx.A:B:C:e:g:m:M:t:T:',
    `--color= --column --count --files --files-with-matches --fixed-strings --heading --no-heading --hidden --ignore-case
    --json --line-number --multiline --no-ignore --only-matching --smart-case --word-regexp --glob= --type= --type-not=
    --regexp= --max-count= --max-columns= --max-depth= --context= --sort=`,
  ),
  (read) => {
    const followsLinks = hasOption(read, /^-L$/);
    if (hasOption(read, /^--files$/)) return followsLinks ? undefined : names(read);
    const globs = valuesOf(read, /^(-g|--glob)$/);
    const only = globs.filter((glob) => !glob.startsWith('!'));
    const skipsHidden = only.length === 0 && !hasOption(read, /^(-[u.t]|--hidden|--type)$/);
    return { paths: searched(read), descent: { ...WHOLE_DESCENT, followsLinks, skipsHidden, only } };
  },
);

function searched(read: Arguments): string[] {
  return read.operands.slice(hasOption(read, /^(-e|--regexp)$/) ? 0 : 1);
}

const sed = reader(optionTable('nEre:', '--quiet'), (read) => {
  const given = valuesOf(read, /^-e$/);
  const scripts = given.length > 0 ? given : read.operands.slice(0, 1);
  const isClear = read.tail.length === read.operands.length && scripts.every(sedOnlyPrints);
  return isClear ? { paths: searched(read) } : undefined;
});

const awk = reader(optionTable('F:v:'), ({ options, tail: [script = '', ...paths] }) =>
  awkOnlyPrints([script, ...options.map(({ value }) => value)].join('\n')) && !paths.some((path) => /^-.|=/.test(path))
    ? { paths }
    : undefined,
);

const jq = reader(
  optionTable('cCeMnrRsSj', '--raw-output --compact-output --slurp --sort-keys --tab'),
  ({ operands: [filter = '', ...paths] }) => (jqOnlyFilters(filter) ? { paths } : undefined),
);

const find: Reader = (args) => {
  const start = args.findIndex((word) => /^[-(!]/.test(word));
  const paths = start < 0 ? args : args.slice(0, start);
  return findOnlyLists(args.slice(paths.length)) ? { paths, listsOnly: true } : undefined;
};

/** Other tests, such as `-v`, can evaluate their operand. */
const test: Reader = (args) => {
  const [operator = '', path, ...rest] = args[0] === '!' ? args.slice(1) : args;
  return /^-[defLrswx]$/.test(operator) && path && rest.length === 0 ? { paths: [path], listsOnly: true } : undefined;
};

const checksum = reader(optionTable('qa:'));

const READERS = new Map<string, Reader>(
  Object.entries({
    cat: reader(optionTable('AbeEnstTv')),
    head: reader(optionTable('qvc:n:#', '--lines= --bytes=')),
    tail: reader(optionTable('qvc:n:#', '--lines= --bytes=')),
    wc: reader(optionTable('clLmw')),
    nl: reader(optionTable('b:n:w:')),
    tac: reader(optionTable('')),
    cut: reader(optionTable('sb:c:d:f:')),
    sort: reader(optionTable('bdfghnrsuVzk:t:')),
    uniq: reader(optionTable('cdiu'), oneFile),
    xxd: unclustered(reader(optionTable('pc:l:s:'), oneFile)),
    od: reader(optionTable('bcxA:N:t:')),
    comm: reader(optionTable('123')),
    cmp: reader(optionTable('ls')),
    column: reader(optionTable('ts:')),
    paste: reader(optionTable('sd:')),
    base64: reader(optionTable('dD'), oneFile),
    file: reader(optionTable('bi')),
    md5: checksum,
    md5sum: checksum,
    shasum: checksum,
    sha256sum: checksum,
    // Given folders, it compares the files in them even without -r.
    diff: reader(optionTable('abBiNqruwyU:', '--brief --color --recursive --unified'), (read) => ({
      ...files(read),
      descent: { ...WHOLE_DESCENT, followsLinks: true },
    })),
    grep,
    egrep: grep,
    fgrep: grep,
    rg: ripgrep,
    sed,
    awk,
    jq,
    find,
    test,
    '[': (args) => (args.at(-1) === ']' ? test(args.slice(0, -1)) : undefined),
    ls: reader(optionTable('1aAdFGhilnprRsStT', '--all --color'), names),
    tree: unclustered(reader(optionTable('adfFI:L:P:', '--dirsfirst --gitignore --noreport'), names)),
    du: reader(optionTable('achkmsd:', '--max-depth='), names),
    stat: reader(optionTable('c:', '--format='), names),
    realpath: reader(optionTable(''), names),
    readlink: reader(optionTable('f'), names),
    tr: reader(optionTable('cds'), noFiles),
    basename: reader(optionTable(''), noFiles),
    dirname: reader(optionTable(''), noFiles),
    which: reader(optionTable('a'), noFiles),
    pwd: reader(optionTable('LP'), noFiles),
    uname: reader(optionTable('amrs'), noFiles),
    sleep: reader(optionTable(''), noFiles),
    true: noFiles,
    false: noFiles,
    echo: noFiles,
    // `-v` and `%n` assign to a variable.
    printf: ([format = '']) => (/^-|%[^a-z%]*[hjltz]*n/i.test(format) ? undefined : noFiles()),
    date: (args) => (args.every((word) => /^(-u$|\+)/.test(word)) ? noFiles() : undefined),
    command: (args) => (args[0] === '-v' ? noFiles() : undefined),
    set: (args) => (/^(-[eux]+|-[eux]*o pipefail)$/.test(args.join(' ')) ? noFiles() : undefined),
    cd: (args) => (args.length === 1 && /^[^-]/.test(args[0]!) ? { paths: args, listsOnly: true } : undefined),
  } satisfies Record<string, Reader>),
);

/** A program named by a path, such as `./ls`, is not the one that is known. */
export function readingOf([program = '', ...args]: readonly string[]): ReadPaths | undefined {
  return READERS.get(program)?.(args);
}
