import { parseArgs } from 'node:util';
import { version } from '../../package.json';
import { messageOf } from '../conversation/format';
import { recall, showLog, squash } from './inspect';
import { newestTranscript } from './opening';
import { changePlugin } from './plugin-commands';
import { printable } from './printing';
import { rebase } from './rebase-command';
import { replayFiles } from './replay-command';

const USAGE = `Usage: squashline COMMAND

  log [FILE] [--oneline] [--json]
      The episodes and turns in context, or with --oneline the episodes alone.
  rebase [FILE] [--target 80k] [--dry-run] [--out NEW] [--json]
      Writes NEW with the oldest episodes trimmed or squashed until it fits the target.
      With no target, it squashes the episodes that are concluded.
  squash [FILE] --from N --to M [--summary TEXT] [--out NEW] [--json]
      Writes NEW with that range squashed, using the digest if no summary is given.
      Without --out, a transcript's copy goes beside it, for claude --resume.
  recall FILE QUERY [--json]
      The best matches among all turns.
  replay [PATH...] [--model ID] [--json]
      What conversations would have cost under each compaction policy.
  run PROMPT [--model ID] [--base-url URL] [--workspace-id ID] [--yes] [--log FILE] [--mcp-config FILE]
      The agent, in the current folder, with the key in ANTHROPIC_API_KEY.
      It starts the MCP servers of the --mcp-config file, and no others.
  install-plugin, remove-plugin
      Adds /squash to Claude Code, or takes it away. No setting is changed.

FILE is a Claude Code transcript or a Squashline log. Only run changes its file.
Left out, it is the newest transcript of the current folder.`;

const text = { type: 'string' } as const;
const flag = { type: 'boolean' } as const;

/** Parses one command's arguments. A name that ends in … takes the rest, and one in brackets may be left out. */
function parse<Options extends Record<string, typeof text | typeof flag>>(
  args: string[],
  names: string[],
  options: Options,
): {
  operands: [string, string, ...string[]];
  values: { [Name in keyof Options]?: Options[Name] extends typeof flag ? boolean : string };
} {
  const { positionals, values } = parseArgs({ args: joinValues(args, options), options, allowPositionals: true });
  const missing = names[positionals.length];
  if (missing && !missing.startsWith('['))
    throw new Error(`${missing.replace('…', '')} is missing. See squashline --help.`);
  if (positionals.length > names.length && !names.at(-1)?.includes('…')) {
    throw new Error(`Unexpected argument "${positionals[names.length]}". Quote text that has spaces.`);
  }
  return { operands: positionals as [string, string], values: values as never };
}

/** `parseArgs` refuses a value that starts with a dash, as a summary made of list items does. */
function joinValues(args: string[], options: Record<string, { type: string }>): string[] {
  const joined: string[] = [];
  for (const arg of args) {
    const takesValue = options[/^--([\w-]+)$/.exec(joined.at(-1) ?? '')?.[1] ?? '']?.type === 'string';
    joined.push(takesValue && !/^--[a-z]/.test(arg) ? `${joined.pop()}=${arg}` : arg);
  }
  return joined;
}

async function main([command, ...args]: string[]): Promise<void> {
  if (command === '--version') return console.log(version);
  if (command === 'help' || [command, ...args].some((arg) => arg === '--help' || arg === '-h'))
    return console.log(USAGE);
  switch (command) {
    case 'log': {
      const { operands, values } = parse(args, ['[FILE]'], { oneline: flag, json: flag });
      return showLog(operands[0] ?? (await newestTranscript()), values);
    }
    case 'rebase': {
      const { operands, values } = parse(args, ['[FILE]'], { target: text, 'dry-run': flag, out: text, json: flag });
      return rebase(operands[0] ?? (await newestTranscript()), values);
    }
    case 'squash': {
      const { operands, values } = parse(args, ['[FILE]'], {
        from: text,
        to: text,
        summary: text,
        out: text,
        json: flag,
      });
      return squash(operands[0] ?? (await newestTranscript()), values);
    }
    case 'recall': {
      const { operands, values } = parse(args, ['FILE', 'QUERY…'], { json: flag });
      return recall(operands[0], operands.slice(1).join(' '), values);
    }
    case 'replay': {
      const { operands, values } = parse(args, ['[PATH…]'], { model: text, json: flag });
      return replayFiles(operands.length > 0 ? operands : [await newestTranscript()], values);
    }
    case 'run': {
      const { operands, values } = parse(args, ['PROMPT'], {
        model: text,
        'base-url': text,
        'workspace-id': text,
        yes: flag,
        log: text,
        'mcp-config': text,
      });
      // Only this command pays for loading the API client.
      const { run } = await import('./run');
      return run(operands[0], values);
    }
    case 'install-plugin':
    case 'remove-plugin':
      parse(args, [], {});
      return changePlugin(command);
    default:
      throw new Error(
        `${command ? `Unknown command "${command}"` : 'A command is missing'}. Use log, rebase, squash, recall, replay, run, install-plugin or remove-plugin; see squashline --help.`,
      );
  }
}

// A reader such as `head` may close the pipe early.
process.stdout.on('error', () => process.exit());

main(process.argv.slice(2)).catch((error: unknown) => {
  console.error(`squashline: ${printable(messageOf(error)).replace(/\s*\n\s*/g, ' ')}`);
  process.exitCode = 1;
});
