// Fills in a server's variables, and says in words what starting it would do.

import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { basename, resolve, sep } from 'node:path';
import { parseEnv } from 'node:util';
import type { Project } from '../project/project';
import { decode } from '../project/project-files';
import { statOf } from '../tools/files/whole-write';
import { isWithin } from '../tools/places';
import { holdsAny } from '../tools/secrets/api-key-redaction';
import { checked, ServerEntry, type WrittenServer } from './server-config';

export type Target =
  | { type: 'stdio'; command: string; args: string[]; cwd: string; env: Record<string, string> }
  | { type: 'http' | 'sse'; url: string; headers: Record<string, string> };

export interface ServerLaunch {
  target: Target;
  /** For the user: the command or address, and all that it is given. Secrets stand by their names. */
  shown: string;
  /** What the user agrees to: what it takes from their environment, and how long an approval lasts. */
  terms: string;
  /** Changes with anything that the server is given. */
  fingerprint: string;
  /** Values that it is given, and that must not come back in its output. */
  secrets: string[];
}

const VARIABLE = /\$\{(?:(env|input|config|command):)?([^}:]+)(?::-([^}]*))?\}/g;
const SECRET_NAME = /key|token|secret|passw|auth|credential|(^|_)pat$/i;
const LOGIN = /:\/\/[^/\s]*@/;
/** A shorter value occurs in ordinary text. */
const SHORTEST_SECRET = 8;

class UnsetVariable extends Error {}

/** `folder` is the workspace folder that it belongs to. Throws with the cause when it cannot be started. */
export async function launchOf(written: WrittenServer, folder: string, project: Project): Promise<ServerLaunch> {
  const entry = checked(ServerEntry, written.entry);
  const variables = new Variables(written, folder, project);
  const isLocal = entry.type ? entry.type === 'stdio' : entry.url === undefined;
  const { target, lines } = isLocal ? await command(entry, folder, variables, project.keys) : address(entry, variables);
  const json = JSON.stringify(target);
  if (holdsAny(json, project.keys)) throw new Error('it holds the API key, which no server is given');
  const taken = [...variables.taken].join(', ');
  return {
    target,
    shown: [lines[0], lines.slice(1).join('\n')].join('\n\n').trimEnd(),
    terms: `${taken && `It is given ${taken} from your environment. `}Once allowed, it starts unasked until it changes.`,
    fingerprint: createHash('sha256').update(json).digest('base64url').slice(0, 22),
    secrets: [...variables.secrets],
  };
}

interface Described {
  target: Target;
  lines: string[];
}

async function command(entry: ServerEntry, folder: string, variables: Variables, keys: string[]): Promise<Described> {
  if (!entry.command) throw new Error('it has no "command" or "url"');
  const words = [entry.command, ...entry.args];
  const [program = '', ...args] = words.map((word) => variables.fill(word));
  const cwd = resolve(folder, variables.fill(entry.cwd ?? '.'));
  const envFile = entry.envFile && resolve(folder, variables.fill(entry.envFile));
  const fromFile = envFile ? await readEnvFile(envFile, entry.envFile!, folder, keys) : [];
  for (const [name, value] of fromFile) variables.noteSecret(name, value);
  const own = Object.entries(entry.env).flatMap(([name, value]) => {
    try {
      return value === null ? [] : [{ name, value: variables.fill(value), shown: variables.show(value) }];
    } catch (error) {
      // Such a variable is often optional, and the server knows best.
      if (error instanceof UnsetVariable) return [];
      throw error;
    }
  });
  for (const { name, value } of own) variables.noteSecret(name, value);
  const env = Object.fromEntries([...fromFile, ...own.map(({ name, value }) => [name, value] as const)]);
  return {
    target: { type: 'stdio', command: program, args, cwd, env },
    lines: [
      words.map((word) => quoted(variables.show(word))).join(' '),
      ...(entry.sandboxEnabled ? ['Not in a sandbox, though its entry asks for one'] : []),
      ...(cwd === folder ? [] : [`In ${quoted(cwd)}`]),
      ...own.map(({ name, shown }) => `With ${quoted(name)}=${quoted(shown)}`),
      ...(envFile
        ? [`From ${quoted(envFile)}: ${fromFile.map(([name]) => quoted(name)).join(', ') || 'nothing'}`]
        : []),
    ],
  };
}

function address({ type, url: written, headers }: ServerEntry, variables: Variables): Described {
  if (!written) throw new Error('it has no "url"');
  const url = variables.fill(written);
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) throw new Error('its "url" is not an http or https address');
  const given = Object.entries(headers).flatMap(([name, value]) => (value === null ? [] : [[name, value] as const]));
  const filled = given.map(([name, value]) => [name, variables.fill(value)] as const);
  for (const [name, value] of filled) variables.noteSecret(name, value.replace(/^(Bearer|Basic) /i, ''));
  return {
    target: { type: type === 'sse' ? 'sse' : 'http', url, headers: Object.fromEntries(filled) },
    lines: [
      quoted(variables.show(written)),
      ...given.map(([name, value]) => `Header ${quoted(name)}: ${quoted(variables.show(value))}`),
    ],
  };
}

/**
 * This runs before any approval, and the model reads its errors. So they name the file as it is `written`: its path can
 * hold the value of any variable.
 */
async function readEnvFile(path: string, written: string, folder: string, keys: string[]): Promise<[string, string][]> {
  const refuse = (why: string): never => {
    throw new Error(`its "envFile" ${written} ${why}`);
  };
  const unreadable = ({ code }: NodeJS.ErrnoException): never => refuse(`cannot be read (${code})`);
  // Merely looking at a Windows share would sign in to its host.
  if (path.startsWith('\\\\') && !isWithin(folder, path)) refuse('is on another machine');
  if (!(await statOf(path).catch(unreadable))?.isFile()) refuse('does not exist');
  const text = decode(await readFile(path).catch(unreadable));
  // A project's .env often holds our key beside what the server needs.
  return Object.entries(parseEnv(text) as Record<string, string>).filter(
    ([name, value]) => !/^ANTHROPIC_/i.test(name) && !holdsAny(value, keys),
  );
}

/** So that no word can pass for two, or for another line. */
function quoted(word: string): string {
  return /^[^\s"']+$/.test(word) ? word : JSON.stringify(word);
}

class Variables {
  /** The names of those that came from the user's environment. */
  readonly taken = new Set<string>();
  readonly secrets = new Set<string>();

  constructor(
    private readonly written: WrittenServer,
    private readonly folder: string,
    private readonly project: Project,
  ) {}

  fill(text: string): string {
    return text.replaceAll(VARIABLE, (_, kind?: string, name = '', fallback?: string) =>
      this.valueOf(kind, name, fallback),
    );
  }

  show(text: string): string {
    return text.replaceAll(VARIABLE, (variable) => {
      const value = this.fill(variable);
      return this.secrets.has(value) ? variable : value;
    });
  }

  noteSecret(name: string, value: string): void {
    if (value.length >= SHORTEST_SECRET && (SECRET_NAME.test(name) || LOGIN.test(value))) this.secrets.add(value);
  }

  private input(id: string): string {
    const input = this.written.inputs.find((each) => each.id === id);
    if (!input) throw new Error(`"inputs" has no "${id}"`);
    const value = input.entered ?? input.default;
    if (value === undefined) throw new Error(`it needs a value for "${id}". Enter one under /mcp`);
    if (input.entered && value.length >= SHORTEST_SECRET) this.secrets.add(value);
    return value;
  }

  private valueOf(kind: string | undefined, name: string, fallback: string | undefined): string {
    const { folder, project } = this;
    if (kind === 'input') return this.input(name);
    if (kind && kind !== 'env') throw new Error(`Squashline cannot fill in \${${kind}:${name}}`);
    const known = new Map([
      ['workspaceFolder', folder],
      ['workspaceFolderBasename', basename(folder)],
      ['CLAUDE_PROJECT_DIR', folder],
      ['userHome', project.home],
      ['pathSeparator', sep],
      ['/', sep],
    ]).get(kind ? '' : name);
    if (known !== undefined) return known;
    const value = Object.entries(project.env).find(
      ([each]) => each === name || (sep === '\\' && each.toLowerCase() === name.toLowerCase()),
    )?.[1];
    if (value) {
      this.taken.add(name);
      this.noteSecret(name, value);
      return value;
    }
    if (fallback !== undefined || value === '') return fallback ?? '';
    throw new UnsetVariable(
      /^ANTHROPIC_/i.test(name) ? `no server is given ${name}` : `the environment variable ${name} is not set`,
    );
  }
}
