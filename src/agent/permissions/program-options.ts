// Reads a program's arguments against the options that are known to be harmless. Any other option fails the reading.

export interface Arguments {
  /** With an empty value for an option that has none. */
  options: { name: string; value: string }[];
  operands: string[];
  /** The words from the first operand on. BSD programs take them all as operands, options too. */
  tail: string[];
}

/** Whether each known option takes a value. */
export type OptionTable = ReadonlyMap<string, boolean>;

/** `letters` is as for getopt, with `#` for a count such as `-20`. In `words`, a final `=` marks a value. */
export function optionTable(letters: string, words = ''): OptionTable {
  return new Map([
    ...[...letters.matchAll(/([^:])(:?)/g)].map(([, letter, colon]) => [`-${letter}`, colon === ':'] as const),
    ...(words.match(/\S+/g) ?? []).map((word) => [word.replace(/=$/, ''), word.endsWith('=')] as const),
  ]);
}

export function readArguments(args: readonly string[], table: OptionTable): Arguments | undefined {
  const read: Arguments = { options: [], operands: [], tail: [] };
  let optionsEnded = false;
  for (let index = 0; index < args.length; index++) {
    const word = args[index]!;
    if (optionsEnded || !/^-./.test(word)) {
      if (read.operands.push(word) === 1) read.tail = args.slice(index);
    } else if (word === '--') {
      // Where it is a known option, it only hands the rest on to a script.
      optionsEnded = !table.has('--');
    } else {
      const options = optionsIn(word, table);
      if (!options) return undefined;
      for (const { name, value } of options) {
        const next = value === undefined && table.get(name) ? args[++index] : (value ?? '');
        // Another version of the program may take this for an option of its own.
        if (next === undefined || (value === undefined && /^--?[a-z]/i.test(next))) return undefined;
        read.options.push({ name, value: next });
      }
    }
  }
  return read;
}

export function hasOption({ options }: Arguments, names: RegExp): boolean {
  return options.some(({ name }) => names.test(name));
}

export function valuesOf({ options }: Arguments, names: RegExp): string[] {
  return options.filter(({ name }) => names.test(name)).map(({ value }) => value);
}

function optionsIn(word: string, table: OptionTable): { name: string; value?: string }[] | undefined {
  if (/^-\d+$/.test(word) && table.has('-#')) return [{ name: '-#' }];
  const [, name = word, value] = /^(-[^=]{2,})=([^]*)$/.exec(word) ?? [];
  if (table.has(name)) return [{ name, value }];
  const options: { name: string; value?: string }[] = [];
  for (let at = 1; at < word.length; at++) {
    const letter = `-${word[at]}`;
    if (letter === '--' || !table.has(letter)) return undefined;
    if (table.get(letter)) return [...options, { name: letter, value: word.slice(at + 1) || undefined }];
    options.push({ name: letter });
  }
  return options;
}
