// Finds what a command changed by looking at the files before and after it.
// It never runs git, which would run hooks, filters and monitors that the repository configures.

import { lstatSync, readFileSync, type Stats } from 'node:fs';
import { isAbsolute } from 'node:path';
import type { FileChange } from '../../../conversation/parts';
import { eachInSlices } from '../../../storage/pace';
import { holdsSecrets } from '../../permissions/file-kinds';
import { changeOf } from '../files/line-changes';
import { filesOfRoots, workspaceRoots } from '../search/workspace-files';
import type { Workspace } from '../workspace';

const MAX_FILES = 50_000;
const LISTING_TIMEOUT_MS = 5_000;
/** Line counts need the earlier content, which is held for the files that a command names, then the newest. */
const MAX_HELD_BYTES = 32_000_000;
const MAX_FILE_BYTES = 1_000_000;
const COUNTING_MS = 2_000;
/** File systems stamp times more coarsely than the clock runs. */
const CLOCK_SLACK_MS = 2_000;

interface FileState {
  size: number;
  modified: number;
  /** The change time, which no command can set back. */
  touched: number;
  content: Buffer | undefined;
}

type Scan = Map<string, FileState>;

export class ChangeTracker {
  private latest: Scan = new Map();
  private gaveUp = false;

  constructor(private readonly workspace: Workspace) {}

  /** Call it before a command, and its result after. That gives undefined when the workspace is too large to tell. */
  async watch(command: string): Promise<() => Promise<FileChange[] | undefined>> {
    const before = await this.scan();
    if (before) await this.hold(before, command);
    const startedAt = Date.now();
    return async () => {
      const after = before && (await this.scan());
      return after && this.compare(before, after, startedAt);
    };
  }

  private async scan(): Promise<Scan | undefined> {
    if (this.gaveUp) return undefined;
    const { workspace } = this;
    const signal = AbortSignal.timeout(LISTING_TIMEOUT_MS);
    const roots = await workspaceRoots(workspace).catch(() => undefined);
    if (!roots) return undefined;
    const listing = filesOfRoots(workspace, roots, { limit: MAX_FILES, signal }).catch(() => undefined);
    // Most of the files are those of last time, which can be looked at while ripgrep lists.
    const early = await this.statesOf(this.latest.keys());
    const paths = await listing;
    this.gaveUp = paths !== undefined && paths.length > MAX_FILES;
    if (!paths || this.gaveUp) return undefined;
    return (this.latest = await this.statesOf(paths, early));
  }

  private async statesOf(paths: Iterable<string>, known?: Scan): Promise<Scan> {
    const scan: Scan = new Map();
    // Synchronous file calls are much cheaper than a promise each.
    await eachInSlices(paths, (path) => {
      const state = known?.get(path) ?? this.stateOf(path);
      if (state) scan.set(path, state);
    });
    return scan;
  }

  private stateOf(path: string): FileState | undefined {
    const stats = this.statsOf(path);
    if (!stats?.isFile()) return undefined;
    const state: FileState = { size: stats.size, modified: stats.mtimeMs, touched: stats.ctimeMs, content: undefined };
    const last = this.latest.get(path);
    if (isSame(last, state)) state.content = last!.content;
    return state;
  }

  private async hold(scan: Scan, command: string): Promise<void> {
    const named = new Set(command.split(/[^\w./@-]+/).map((word) => word.replace(/^\.\//, '')));
    const files = Array.from(scan, ([path, state]) => ({
      path,
      state,
      rank: named.has(path) ? Number.MAX_VALUE : state.modified,
    }));
    let room = MAX_HELD_BYTES;
    await eachInSlices(
      files.sort((a, b) => b.rank - a.rank),
      ({ path, state }) => (room -= this.fill(path, state, room)),
    );
  }

  /** Gives the file its content if that fits, and says how many bytes it took. */
  private fill(path: string, state: FileState, room: number): number {
    const fits = state.size <= Math.min(room, MAX_FILE_BYTES);
    state.content = fits ? (state.content ?? this.contentOf(path)) : undefined;
    return state.content ? state.size : 0;
  }

  private async compare(before: Scan, after: Scan, startedAt: number): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    const countUntil = Date.now() + COUNTING_MS;
    const touched = [...before.keys()].filter((path) => !after.has(path));
    for (const [path, now] of after) if (!isSame(before.get(path), now)) touched.push(path);
    let room = MAX_HELD_BYTES;
    await eachInSlices(touched.sort(), (path) => {
      const [old, now] = [before.get(path), after.get(path)];
      if (now) room -= this.fill(path, now, room);
      if (old?.content && now?.content?.equals(old.content)) return;
      // A change to an ignore file moves files into and out of the listing without touching them.
      if (!now && this.statsOf(path)?.isFile()) return;
      if (!old && now!.touched < startedAt - CLOCK_SLACK_MS) return;
      const [from, to] = Date.now() < countUntil ? [textOf(old), textOf(now)] : [];
      changes.push(from === undefined || to === undefined ? { path } : changeOf(path, from, to));
    });
    return changes;
  }

  private statsOf(path: string): Stats | undefined {
    return attempt(() => lstatSync(this.absolute(path)));
  }

  private contentOf(path: string): Buffer | undefined {
    return holdsSecrets(path) ? undefined : attempt(() => readFileSync(this.absolute(path)));
  }

  /** `resolve` would take a third as long as the file system does. */
  private absolute(path: string): string {
    return isAbsolute(path) ? path : `${this.workspace.cwd}/${path}`;
  }
}

function isSame(a: FileState | undefined, b: FileState): boolean {
  return a?.size === b.size && a.modified === b.modified && a.touched === b.touched;
}

function textOf(state: FileState | undefined): string | undefined {
  if (!state) return '';
  return state.content?.includes(0) ? undefined : state.content?.toString();
}

/** A file can vanish, or be unreadable, at any moment. */
function attempt<Result>(action: () => Result): Result | undefined {
  try {
    return action();
  } catch {
    return undefined;
  }
}
