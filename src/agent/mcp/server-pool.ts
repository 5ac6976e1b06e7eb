// The MCP servers of one window, shared by its conversations. Each starts when it is first needed.

import { join, resolve } from 'node:path';
import { messageOf } from '../../conversation/format';
import { type Project, shownPath, unlessFaulty } from '../project/project';
import { requireReachable } from '../project/project-files';
import { statOf } from '../tools/files/whole-write';
import { followLinks } from '../tools/places';
import { RunningServer } from './running-server';
import { readServerFile, type ServerInput, type WrittenServer } from './server-config';
import { launchOf, type ServerLaunch } from './server-launch';
import type { Patience } from './server-link';

const PROJECT_FILES = ['.mcp.json', '.vscode/mcp.json'];
const PATIENCE: Patience = { start: 30_000, call: 120_000 };
const CHANGED = 'it was stopped, because its entry or its approval changed';

export interface PoolOptions {
  /** A file that the user named. Its servers need no approval, and no others are looked for. */
  file?: string;
  /** The user's standing approvals, which are kept with the allowed commands. */
  rules(): readonly string[];
  allow(rule: string): void;
  /** What the user has entered for an input of a file. */
  input?(file: string, id: string): PromiseLike<string | undefined>;
  patience?: Patience;
}

export interface Server {
  name: string;
  /** The file that names it. */
  file: string;
  inputs: ServerInput[];
  /** Absent when it is `invalid`. */
  launch?: ServerLaunch;
  state: 'invalid' | 'unapproved' | 'stopped' | RunningServer['state'];
  /** Why it is invalid, or failed. */
  cause?: string;
  toolCount?: number;
}

export class ServerPool {
  private readonly running = new Map<string, RunningServer>();
  private readonly ending = new Set<Promise<void>>();
  private isClosed = false;

  constructor(private readonly options: PoolOptions) {}

  get isInUse(): boolean {
    return this.running.size > 0;
  }

  /** As the files stand now. A server whose entry has changed or gone, or whose approval was revoked, is ended. */
  async list(project: Project): Promise<Server[]> {
    const servers = await this.configured(project);
    for (const [name, { launch }] of this.running) {
      const server = servers.get(name);
      if (server?.state !== 'stopped' || server.launch!.fingerprint !== launch.fingerprint)
        void this.stop(name, CHANGED);
    }
    return [...servers.values()].map((server) => {
      const { state, cause, toolCount } = this.running.get(server.name) ?? server;
      return { ...server, state, cause, toolCount };
    });
  }

  /** Call it only for a server that is approved, or whose `launch.shown` the user has just agreed to. */
  start({ name, launch, state }: Server, { env }: Project): RunningServer {
    if (this.isClosed || !launch) throw new Error(`${name} cannot be started.`);
    if (state === 'unapproved') this.options.allow(ruleFor(name, launch));
    const current = this.running.get(name);
    if (current?.launch.fingerprint === launch.fingerprint && current.state !== 'failed') return current;
    void this.stop(name, CHANGED);
    const started = new RunningServer(launch, env, this.options.patience ?? PATIENCE);
    this.running.set(name, started);
    return started;
  }

  async stop(name: string, why = 'the user stopped it'): Promise<void> {
    const ended = this.running
      .get(name)
      ?.close(why)
      .catch(() => undefined);
    if (!ended) return;
    this.running.delete(name);
    this.ending.add(ended);
    await ended;
    this.ending.delete(ended);
  }

  async close(): Promise<void> {
    this.isClosed = true;
    await Promise.all([...this.ending, ...[...this.running.keys()].map((name) => this.stop(name))]);
  }

  /** Of two with one name, the first counts. */
  private async configured(project: Project): Promise<Map<string, Server>> {
    const { file: named } = this.options;
    const files = named
      ? project.folders.slice(0, 1).map((folder) => ({ folder, file: resolve(folder, named) }))
      : project.folders.flatMap((folder) => PROJECT_FILES.map((name) => ({ folder, file: join(folder, name) })));
    const servers = new Map<string, Server>();
    for (const { folder, file } of files) {
      const read = named ? readServerFile(file) : readProjectServers(project, file);
      for (const written of (await unlessFaulty(project, file, read)) ?? []) {
        const { name, inputs } = written;
        if (servers.has(name)) continue;
        for (const input of inputs) input.entered = await this.options.input?.(file, input.id);
        try {
          const launch = await launchOf(written, folder, project);
          const isApproved = named !== undefined || this.options.rules().includes(ruleFor(name, launch));
          servers.set(name, { name, file, inputs, launch, state: isApproved ? 'stopped' : 'unapproved' });
        } catch (error) {
          servers.set(name, { name, file, inputs, state: 'invalid', cause: messageOf(error) });
        }
      }
    }
    return servers;
  }
}

/** Its names go to the model unasked, so it must not be a link to a file of the user's. */
async function readProjectServers(project: Project, file: string): Promise<WrittenServer[] | undefined> {
  if (await statOf(file)) await requireReachable(file, await followLinks(file), 'project', project.folders);
  return readServerFile(file);
}

export function whyInvalid({ name, file, cause }: Server, project: Project): string {
  return `The MCP server "${name}" in ${shownPath(project, file)} is not used: ${cause}.`;
}

function ruleFor(name: string, { fingerprint }: ServerLaunch): string {
  return `MCP server ${name}, as set up (${fingerprint})`;
}
