// What the host needs from whatever runs it: the editor, the command line or a test.

import { setTimeout } from 'node:timers/promises';
import type { ModelClient } from '../agent/api/client';
import type { ServerPool } from '../agent/mcp/server-pool';
import type { TextFiles } from '../agent/tools/files/text-files';
import type { Toolbox } from '../agent/tools/toolbox';
import type { Effort } from '../conversation/parts';
import type { Catalog } from '../models/catalog';
import { DEFAULT_TOOL_CALL_LIMIT } from '../strategy/advisor';
import type { Policy } from '../strategy/next-step';
import type { ApprovalMode } from '../views';

export interface Settings extends Policy {
  /** For new conversations. */
  model: string;
  effort?: Effort;
  /** Dollars on one prompt, after which the agent asks before going on. */
  spendLimit: number;
  approvalMode: ApprovalMode;
  prefixes: readonly string[];
  trusted: boolean;
}

export interface Clock {
  now(): number;
  /** Rejects when the signal aborts. */
  sleep(milliseconds: number, signal: AbortSignal): Promise<void>;
}

export interface Services {
  /** The folder that the agent works in. */
  readonly workspace: string | undefined;
  /** The rest of a multi-root workspace, as it is now. */
  otherFolders(): readonly string[];
  catalog: Catalog;
  clock: Clock;
  files: TextFiles;
  /** False where nobody could review a squash that the agent proposes. */
  showsProposals: boolean;
  settings(): Settings;
  /** The advisor's mode, if the user has set one. It then counts in a client that runs our plugin too. */
  chosenAdvisorMode?(): Settings['advisorMode'] | undefined;
  /** Undefined without a key. */
  client(): Promise<ModelClient | undefined>;
  toolbox(): Toolbox;
  allowPrefix(prefix: string): void;
  /** Absent where no MCP server may start. */
  servers?: ServerPool;
  /** Absent where there is no mode to choose. */
  setApprovalMode?(mode: ApprovalMode): void;
  /** The text that `@problems` attaches. */
  problems?(): string;
}

export const systemClock: Clock = {
  now: Date.now,
  sleep: (milliseconds, signal) => setTimeout(milliseconds, undefined, { signal }),
};

export const DEFAULT_SETTINGS: Omit<Settings, 'model'> = {
  advisorMode: 'suggest',
  toolCallLimit: DEFAULT_TOOL_CALL_LIMIT,
  keepWarm: false,
  spendLimit: 5,
  approvalMode: 'ask',
  prefixes: [],
  trusted: true,
};

export class MissingKey extends Error {
  constructor() {
    super('No API key is set. Set one, then retry: nothing is lost.');
  }
}

export function requireWorkspace({ workspace }: Pick<Services, 'workspace'>): string {
  if (!workspace) throw new Error('The agent works in a folder. Open one first.');
  return workspace;
}

export async function requireClient(services: Services): Promise<ModelClient> {
  const client = await services.client();
  if (!client) throw new MissingKey();
  return client;
}
