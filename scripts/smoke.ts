// Checks the cache model against the real API, for a few cents:
// ANTHROPIC_API_KEY=... npm run smoke -- [--model ID] [--base-url URL] [--wait]

import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { DEFAULT_BASE_URL } from '../src/agent/api/address';
import { Catalog, DEFAULT_MODEL } from '../src/models/catalog';
import { formatDollars, messageOf } from '../src/conversation/format';
import { type Check, runSmoke } from './smoke-checks';

const HEADINGS = [
  'Check',
  'Read: forecast',
  'billed',
  'Written: forecast',
  'billed',
  'Input: forecast',
  'billed',
  'Result',
];

async function main(): Promise<void> {
  const { values } = parseArgs({
    options: {
      model: { type: 'string', default: DEFAULT_MODEL },
      'base-url': { type: 'string', default: DEFAULT_BASE_URL },
      wait: { type: 'boolean' },
    },
  });
  const { model, 'base-url': baseUrl, wait } = values;
  const apiKey = process.env.ANTHROPIC_API_KEY;
  if (!apiKey) throw new Error('There is no API key. Set ANTHROPIC_API_KEY, then run this again.');

  console.log(`Checking ${model} at ${baseUrl}${wait ? ', which takes about 13 minutes' : ''}.\n`);
  const sleep = wait ? (milliseconds: number): Promise<void> => setTimeout(milliseconds) : undefined;
  const { checks, dollars } = await runSmoke({ apiKey, baseUrl, model, catalog: new Catalog(), now: Date.now, sleep });
  const rows = [HEADINGS, ...checks.map(cellsOf)];
  const widths = HEADINGS.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    );
  console.log(`\nSpent: ${formatDollars(dollars)}`);
  if (checks.some(({ passed }) => !passed)) process.exitCode = 1;
}

function cellsOf({ name, forecast, billed, passed, remark }: Check): string[] {
  const sides = [forecast, billed];
  return [
    name,
    ...sides.map((side) => `${side?.cacheRead ?? ''}`),
    ...sides.map((side) => `${side?.cacheWrite ?? ''}`),
    ...sides.map((side) => (side?.dollars === undefined ? '' : `$${side.dollars.toFixed(4)}`)),
    `${passed ? 'ok' : 'FAILED'}${remark ? ` (${remark})` : ''}`,
  ];
}

main().catch((error: unknown) => {
  console.error(messageOf(error));
  process.exitCode = 1;
});
