import { readdir, stat } from 'node:fs/promises';
import { join } from 'node:path';
import { Catalog } from '../models/catalog';
import { formatDollars, formatTokens, messageOf, plural } from '../conversation/format';
import { type Recording, replay } from '../replay/replay';
import { costAgainst } from '../replay/report';
import { openFile } from './opening';
import { print, printable } from './printing';

export async function replayFiles(paths: string[], { model, json }: { model?: string; json?: boolean }): Promise<void> {
  const report = await replay(conversationsIn(paths), { catalog: new Catalog(), model });
  if (report.requests === 0)
    throw new Error(
      `No recorded request was found in ${paths.join(', ')}. A squashed copy may have none until it is resumed. Name other transcripts, or a folder that holds them.`,
    );
  const recorded = report.policies['as-recorded']!.contextCost;
  const against = (name: string): string => costAgainst(report.policies[name]!.contextCost, recorded);
  const row = (name: string, ...cells: (string | number)[]): string =>
    name.padEnd(29) + cells.map((cell) => `${cell}`.padStart(15)).join('');
  print(json, report, () => [
    row('Policy', 'Context cost', 'Of as-recorded', 'Mean context', 'Squashes', 'Re-reads', 'While blocked'),
    ...Object.entries(report.policies).map(
      ([name, { contextCost, meanContextTokens, squashes, rereads, whileBlocked }]) =>
        row(
          name,
          formatDollars(contextCost),
          (contextCost / recorded).toFixed(2),
          formatTokens(meanContextTokens),
          squashes,
          rereads,
          whileBlocked,
        ),
    ),
    '',
    `Against ${formatDollars(recorded)} as recorded, and with concluded work squashed whenever that is suggested, the context costs:`,
    `  ${against('squashline-default')} with Squashline's agent and no setting changed`,
    `  ${against('squashline-plugin')} with the plugin in Claude Code`,
    `  ${against('squashline')} in automatic mode with the cache kept warm, which are both off by default`,
    'Suggestions that are only guesses are not taken.',
    `With no suggestion taken and no setting changed, our agent does not compact, and costs ${against('never')}.`,
    '',
    `${plural(report.conversations, 'conversation')}, ${plural(report.requests, 'request')}, at the API prices of ${report.model}, not a subscription's bill.`,
    `Ordinary output adds ${formatDollars(report.outputCost)} under every policy. The peers' policies are models of them.`,
    'A replay measures cost, not whether the task would still have succeeded.',
  ]);
}

/** A file that was named must open; one that was only found in a folder is reported and left out. */
async function* conversationsIn(paths: string[]): AsyncGenerator<Recording> {
  for (const path of paths) {
    if (!(await stat(path).catch(() => undefined))?.isDirectory()) {
      yield await openFile(path);
      continue;
    }
    const names = await readdir(path, { recursive: true });
    for (const name of names
      .filter((each) => each.endsWith('.jsonl') && !/(^|[\\/])agent-[^\\/]*$/.test(each))
      .toSorted()) {
      const log = await openFile(join(path, name)).catch((error) =>
        console.error(printable(`squashline: left out: ${messageOf(error)}`)),
      );
      if (log) yield log;
    }
  }
}
