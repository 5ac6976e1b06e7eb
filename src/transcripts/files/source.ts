// One agent's thread in a file: the file's own agent, or a subagent whose lines lie between that agent's.

import { EntryReader, notTranscript } from './entry-reader';
import type { Problem } from '../lines/line';
import { Sidechains } from '../threads/sidechains';
import { Subagents } from './subagents';
import { Thread } from '../threads/thread';

export class Source {
  readonly thread = new Thread();
  readonly sidechains = new Sidechains();
  readonly subagents: Subagents;
  private readonly reader: EntryReader;

  private constructor(
    path: string,
    /** The root of an inline subagent's chain. */
    readonly chain: string | undefined,
  ) {
    this.reader = new EntryReader(path);
    this.subagents = new Subagents(path, this.thread, this.sidechains);
  }

  static async read(path: string, chain?: string): Promise<Source> {
    const source = new Source(path, chain);
    await source.readMore();
    if (source.thread.facts.some(({ kind }) => kind !== 'title')) return source;
    // An older client's subagent file has nothing but a chain to say what it is.
    const [firstChain] = source.sidechains.roots.values();
    if (firstChain && !chain) return Source.read(path, firstChain[0]);
    if (source.thread.sessions.size === 0) throw notTranscript(path);
    throw new Error(`${path} has no prompt or reply yet. Send one in Claude Code, or choose another transcript.`);
  }

  get problems(): Problem[] {
    return [...this.reader.problems, ...this.thread.problems].sort((a, b) => a.line - b.line);
  }

  /** False if the file changed other than by growing. */
  async readMore(): Promise<boolean> {
    const hasGrown = await this.reader.read((entry, line) => {
      const chain = this.sidechains.chainOf(entry);
      if (chain === this.chain) this.thread.add(entry, line);
      else if (chain) this.subagents.addInline(entry, chain);
      if (entry.type === 'progress') this.subagents.addProgress(entry);
    });
    if (hasGrown) await this.subagents.update();
    return hasGrown;
  }
}
