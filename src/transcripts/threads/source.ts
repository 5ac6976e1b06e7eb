// One agent's thread in a file: the file's own agent, or a subagent whose lines lie between that agent's.

import { EntryReader, notTranscript } from '../lines/entry-reader';
import type { Problem } from '../lines/line';
import { Sidechains } from './sidechains';
import { Thread } from './thread';

export class Source {
  readonly thread = new Thread();
  readonly sidechains = new Sidechains();
  private readonly reader: EntryReader;

  private constructor(
    path: string,
    /** The root of an inline subagent's chain. */
    readonly chain: string | undefined,
  ) {
    this.reader = new EntryReader(path);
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
  readMore(): Promise<boolean> {
    return this.reader.read((entry, line) => {
      if (this.sidechains.chainOf(entry) === this.chain) this.thread.add(entry, line);
    });
  }
}
