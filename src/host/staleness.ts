// Finds the files that a conclusion rests on and that have changed since its turns.

import { stat } from 'node:fs/promises';
import { isAbsolute, join, relative, sep } from 'node:path';
import { hashText } from '../agent/tools/text-files';
import type { Conclusion } from '../conversation/history';
import type { OpenConversation } from './open-conversation';

/** File times and event times come from different clocks. */
const CLOCK_SLACK = 2_000;

interface Checked {
  stale: Set<string>;
  /** Of each file as the range last saw it. Transcripts have none. */
  hashes: Map<string, string>;
  endedAt: number;
}

export class Staleness {
  private readonly checked = new WeakMap<Conclusion, Checked>();

  constructor(private readonly open: OpenConversation) {}

  /** What is known now. The first call for a conclusion starts its check, which reports through `changed`. */
  filesOf(conclusion: Conclusion): string[] | undefined {
    // A conversation from another project names files that are not ours to look at.
    if (this.open.conversation.start.cwd !== this.open.services.workspace) return undefined;
    let checked = this.checked.get(conclusion);
    if (!checked) {
      this.checked.set(conclusion, (checked = this.baselineOf(conclusion)));
      void this.check(checked, conclusion.event.files);
    }
    return checked.stale.size > 0 ? [...checked.stale].toSorted() : undefined;
  }

  async fileChanged(absolutePath: string): Promise<void> {
    const { conversation } = this.open;
    const path = relative(conversation.start.cwd, absolutePath).replaceAll(sep, '/');
    for (const conclusion of conversation.conclusions) {
      const checked = this.checked.get(conclusion);
      if (checked && conclusion.event.files.includes(path)) await this.check(checked, [path]);
    }
  }

  private baselineOf(conclusion: Conclusion): Checked {
    const events = this.open.conversation
      .turnsIn(conclusion)
      .flatMap((turn) => (turn.kind === 'reply' ? [...turn.results, ...turn.notes] : turn.notes));
    return {
      stale: new Set(),
      hashes: new Map(events.flatMap(({ seen = [] }) => seen.map(({ path, hash }) => [path, hash] as const))),
      endedAt: events.reduce((latest, { at }) => Math.max(latest, at), 0),
    };
  }

  private async check(checked: Checked, paths: string[]): Promise<void> {
    for (const path of paths.filter((each) => !isAbsolute(each) && !each.startsWith('..'))) {
      const wasStale = checked.stale.has(path);
      if ((await this.hasChanged(checked, path)) === wasStale) continue;
      if (wasStale) checked.stale.delete(path);
      else checked.stale.add(path);
      this.open.emit('changed');
    }
  }

  private async hasChanged({ hashes, endedAt }: Checked, path: string): Promise<boolean> {
    const absolute = join(this.open.conversation.start.cwd, path);
    const stats = await stat(absolute).catch(() => undefined);
    const hash = hashes.get(path);
    if (!stats) return hash !== undefined;
    if (hash === undefined) return stats.isFile() && stats.mtimeMs > endedAt + CLOCK_SLACK;
    const text = await this.open.services.files.read(absolute).catch(() => undefined);
    return text !== undefined && hashText(text) !== hash;
  }
}
