// Checks what only a real API or a real login can show. Each part costs money, and says how much before it starts.
// The cache model:                 ANTHROPIC_API_KEY=... npm run smoke -- [--model ID] [--base-url URL] [--wait]
// A model's use of compact_scope:  ANTHROPIC_API_KEY=... npm run smoke -- --agent [--model ID] [--base-url URL]
// The plugin in your Claude Code:  npm run smoke -- --plugin [--claude PATH] [--model ID]

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { DEFAULT_BASE_URL } from '../src/agent/api/address';
import { Catalog, DEFAULT_MODEL } from '../src/models/catalog';
import { formatDollars } from '../src/conversation/format';
import { findProgram, main } from './project';
import { AGENT_LIMIT, checkAgent } from './smoke-agent';
import { type Check, runSmoke } from './smoke-checks';
import { checkPlugin, PLUGIN_LIMIT } from './smoke-plugin';
import type { Outcome } from './smoke-task';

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

async function smoke(): Promise<void> {
  const { values } = parseArgs({
    options: {
      model: { type: 'string' },
      'base-url': { type: 'string', default: DEFAULT_BASE_URL },
      wait: { type: 'boolean' },
      agent: { type: 'boolean' },
      plugin: { type: 'boolean' },
      claude: { type: 'string' },
    },
  });
  const { model = DEFAULT_MODEL, 'base-url': baseUrl, wait, agent, plugin, claude } = values;
  const checksCache = wait || !(agent || plugin);
  if (claude && !plugin) throw new Error('--claude names the program for --plugin. Add --plugin, or leave it out.');
  const apiKey = process.env.ANTHROPIC_API_KEY ?? '';
  if (!apiKey && (checksCache || agent))
    throw new Error('There is no API key. Set ANTHROPIC_API_KEY, then run this again.');
  const program = plugin && (claude ? resolve(claude) : findProgram('claude'));
  if (plugin && !(program && existsSync(program)))
    throw new Error(
      `Claude Code was not found ${claude ? `at ${claude}` : 'on the path'}. Name it with --claude PATH.`,
    );

  if (checksCache) {
    console.log(`Checking ${model} at ${baseUrl} for a few cents${wait ? ', which takes about 13 minutes' : ''}.\n`);
    const sleep = wait ? (milliseconds: number): Promise<void> => setTimeout(milliseconds) : undefined;
    const outcome = await runSmoke({ apiKey, baseUrl, model, catalog: new Catalog(), now: Date.now, sleep });
    report([HEADINGS, ...outcome.checks.map(cellsOf)], outcome);
  }
  if (agent)
    await announceAndRun(
      () => checkAgent(baseUrl, model),
      [
        `Checking how ${model} at ${baseUrl} uses compact_scope, in a temporary folder.`,
        `This uses your API key. Expect about $0.10 with the default model. No request is sent once ${formatDollars(AGENT_LIMIT)} is spent.`,
      ],
    );
  if (program)
    await announceAndRun(
      () => checkPlugin(program, values.model),
      [
        `Checking the plugin in your own Claude Code (${program}), in a temporary folder.`,
        `This uses your Claude plan, or ${apiKey ? 'the key that is now in ANTHROPIC_API_KEY' : 'whatever else Claude Code is signed in with'}.`,
        `Expect about $0.30 at API prices, depending on the model. Claude Code stops once ${formatDollars(PLUGIN_LIMIT)} is spent.`,
        'The check changes no setting, installs nothing and never reads your login. It deletes its conversation afterwards.',
      ],
    );
}

/** At a terminal, the user gets time to read the cost and stop. */
async function announceAndRun(check: () => Promise<Outcome>, notice: string[]): Promise<void> {
  console.log(`${notice.join('\n')}\n`);
  if (process.stdout.isTTY) {
    console.log('It starts in ten seconds. Press Ctrl+C to stop.\n');
    await setTimeout(10_000);
  }
  const outcome = await check();
  report(
    outcome.checks.map((each) => [each.name, verdictOf(each)]),
    outcome,
  );
}

function report(rows: string[][], { checks, dollars }: Outcome): void {
  const widths = rows[0]!.map((_, column) => Math.max(...rows.map((row) => row[column]!.length)));
  for (const row of rows)
    console.log(
      row
        .map((cell, column) => cell.padEnd(widths[column]!))
        .join('  ')
        .trimEnd(),
    );
  console.log(`\nSpent: ${formatDollars(dollars)}\n`);
  if (checks.some(({ passed }) => !passed)) process.exitCode = 1;
}

function verdictOf({ passed, remark }: Check): string {
  return `${passed ? 'ok' : 'FAILED'}${remark ? ` (${remark})` : ''}`;
}

function cellsOf(check: Check): string[] {
  const { name, forecast, billed } = check;
  const sides = [forecast, billed];
  return [
    name,
    ...sides.map((side) => `${side?.cacheRead ?? ''}`),
    ...sides.map((side) => `${side?.cacheWrite ?? ''}`),
    ...sides.map((side) => (side?.dollars === undefined ? '' : `$${side.dollars.toFixed(4)}`)),
    verdictOf(check),
  ];
}

main(smoke);
