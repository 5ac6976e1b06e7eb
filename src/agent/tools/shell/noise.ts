// Leaves out the lines of a command's output that say only that things are going well. Recall has them.

import { plural } from '../../../conversation/format';

/** Each is known by the exact form that a tool prints it in, so that a line of any other kind always stays. */
const NOISE: [noun: string, pattern: RegExp][] = [
  [
    'passing-test line',
    /^\s*(?:[✓✔√] |PASS +\S|--- PASS: |=== (?:RUN|PAUSE|CONT) |ok \d+ - |\(pass\) |\[ +(?:RUN|OK) +\] )|^test \S.* \.\.\. ok$|^test\w+ \(.*\) \.\.\. ok$|^\S+::\S.* PASSED(?: +\[ *\d+%\])?$|^\S+\.py \.+ +\[ *\d+%\]$|^ok +\t\S+\t|^\? +\t\S+\t\[no test files\]$/,
  ],
  [
    'progress line',
    /^\s*(?:(?:Compiling|Checking|Downloaded|Downloading|Fresh|Adding) [\w-]+ v\d|(?:Collecting|Downloading|Using cached) \S+(?: \(.*\))?$|Requirement already satisfied: |go: downloading |npm (?:warn|WARN) deprecated |Progress: resolved |(?:Get|Hit):\d+ http|(?:Selecting previously unselected package|Preparing to unpack|Unpacking|Setting up) \S+.*\.$|\[ *\d+%\] Buil|\[\d+\/\d+\] (?:Building|Compiling) |(?:\[INFO\] )?Download(?:ing|ed) from \S+: |> Task :\S+ (?:UP-TO-DATE|NO-SOURCE|FROM-CACHE|SKIPPED)$|[\da-f]{12}: (?:Pulling fs layer|Waiting|Verifying Checksum|Download complete|Pull complete)|━+ )/,
  ],
  [
    'library stack frame',
    /^\s+(?:at|❯) .*(?:node_modules[\\/]|\bnode:[\w/]+:\d).*\d\)?$|^\s+at (?:java\.base\/|(?:java|jdk|sun|org\.(?:junit|gradle|apache|springframework)|System|Microsoft)\.)/,
  ],
];
/** A shorter run saves less than the line that stands for it. */
const SHORTEST_RUN = 5;
/** No tool prints such a line as noise, and the patterns need not read it. */
const LONGEST_NOISE = 500;
const LEAST_SAVED = 300;
const REPEAT = 'more identical line';
const POINTER = "[recall with this turn's number has the lines that are left out.]";

/** The first and last line of each run stay, to show what it was. */
export function withoutNoise(output: string): string {
  const lines = output.split('\n');
  const kept: string[] = [];
  for (let start = 0, end = 1; start < lines.length; start = end++) {
    const line = lines[start]!;
    const noun = nounOf(line);
    while (end < lines.length && (noun ? nounOf(lines[end]!) === noun : lines[end] === line)) end++;
    const count = end - start;
    if (count < SHORTEST_RUN || !line.trim()) for (let at = start; at < end; at++) kept.push(lines[at]!);
    else if (noun) kept.push(line, `[${plural(count - 2, noun)} left out]`, lines[end - 1]!);
    else kept.push(line, `[${plural(count - 1, REPEAT)}]`);
  }
  // It stands first, since the last lines of an output are read for its verdict.
  const brief = `${POINTER}\n${kept.join('\n')}`;
  return output.length - brief.length >= LEAST_SAVED ? brief : output;
}

function nounOf(line: string): string | undefined {
  return line.length > LONGEST_NOISE ? undefined : NOISE.find(([, pattern]) => pattern.test(line.trimEnd()))?.[0];
}
