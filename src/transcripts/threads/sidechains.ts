// Older clients write a subagent's lines into the main file, each subagent as a chain with a root of its own.

import { textOf } from '../../conversation/blocks';
import { resultBlocks } from '../lines/content';
import { type Entry, objectOf, stringOf } from '../lines/entry';

export class Sidechains {
  /** The uuids of the roots, in file order, by the prompt that the subagent was given. */
  readonly roots = new Map<string, string[]>();
  private readonly chains = new Map<unknown, string>();
  private latest: string | undefined;
  isSubagentFile: boolean | undefined;

  /** The root of the entry's chain, or undefined if it is the file's own agent that wrote it. */
  chainOf(entry: Entry): string | undefined {
    const uuid = stringOf(entry.uuid);
    if (!uuid) return undefined;
    this.isSubagentFile ??= entry.isSidechain === true && 'agentId' in entry;
    if (entry.isSidechain !== true || this.isSubagentFile) return undefined;

    let root =
      this.chains.get(uuid) ?? (entry.parentUuid ? (this.chains.get(entry.parentUuid) ?? this.latest) : undefined);
    if (!root) {
      root = uuid;
      const prompt = textOf(resultBlocks(objectOf(entry.message).content));
      const same = this.roots.get(prompt);
      if (same) same.push(root);
      else this.roots.set(prompt, [root]);
    }
    this.chains.set(uuid, root);
    return (this.latest = root);
  }
}
