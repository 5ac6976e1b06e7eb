// Finds the files that a conclusion rests on and that have changed since its turns.

import { stat } from 'node:fs/promises';
import { resolve } from 'node:path';
import { isSameFolder, projectPath } from '../activity/project-paths';
import { hashText } from '../agent/tools/files/text-files';
import { isWithin } from '../agent/tools/places';
import type { Conclusion } from '../conversation/history';
import type { OpenConversation } from './open-conversation';

/** File times and event times come from different clocks. */
const CLOCK_SLACK = 2_000;

interface Checked {
  stale: Set<string>;
  /** Of each file as the conclusion last saw it. Transcripts have none. */
  hashes: Map<string, string>;
  endedAt: number;
}

export class Staleness {
  private readonly checked = new WeakMap<Conclusion, Checked>();

  constructor(private readonly open: OpenConversation) {}

  filesOf(conclusion: Conclusion): string[] | undefined {
    const stale = this.checked.get(conclusion)?.stale;
    return stale?.size ? [...stale].toSorted() : undefined;
  }

  /** Starts the check of each new conclusion, which reports through `changed`. */
  refresh(): void {
    const { conversation, services } = this.open;
    // A conversation from another project names files that are not ours to look at.
    if (!isSameFolder(conversation.cwd, services.workspace)) return;
    for (const conclusion of conversation.conclusions.filter((each) => !this.checked.has(each))) {
      const checked = this.baselineOf(conclusion);
      this.checked.set(conclusion, checked);
      void this.check(checked, conclusion.squash.files);
    }
  }

  async fileChanged(absolutePath: string): Promise<void> {
    const { conversation } = this.open;
    const path = projectPath(absolutePath, conversation.cwd);
    for (const conclusion of conversation.conclusions) {
      const checked = this.checked.get(conclusion);
      if (checked && conclusion.squash.files.includes(path)) await this.check(checked, [path]);
    }
  }

  private baselineOf(conclusion: Conclusion): Checked {
    const events = this.open.conversation
      .turnsIn(conclusion)
      .flatMap((turn) => (turn.kind === 'reply' ? [...turn.results, ...turn.notes] : turn.notes));
    // A file that came along was read again, later than the turns saw it.
    const versions = [...events.flatMap(({ seen = [] }) => seen), ...(conclusion.squash.carried ?? [])];
    return {
      stale: new Set(),
      hashes: new Map(versions.flatMap(({ path, hash }) => (hash ? [[path, hash] as const] : []))),
      endedAt: events.reduce((latest, { at }) => Math.max(latest, at), 0),
    };
  }

  private async check(checked: Checked, paths: string[]): Promise<void> {
    const { cwd } = this.open.conversation;
    const folders = [cwd, ...this.open.services.otherFolders()];
    for (const path of paths.filter((each) => folders.some((folder) => isWithin(folder, resolve(cwd, each))))) {
      const wasStale = checked.stale.has(path);
      if ((await this.hasChanged(checked, path)) === wasStale) continue;
      if (wasStale) checked.stale.delete(path);
      else checked.stale.add(path);
      this.open.changed();
    }
  }

  private async hasChanged({ hashes, endedAt }: Checked, path: string): Promise<boolean> {
    const absolute = resolve(this.open.conversation.cwd, path);
    const stats = await stat(absolute).catch(() => undefined);
    const hash = hashes.get(path);
    if (!stats) return hash !== undefined;
    if (hash === undefined) return stats.isFile() && stats.mtimeMs > endedAt + CLOCK_SLACK;
    const text = await this.open.services.files.read(absolute).catch(() => undefined);
    return text !== undefined && hashText(text) !== hash;
  }
}
