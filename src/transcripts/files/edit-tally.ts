// The edits of one subagent, taken from its lines without building its conversation.

import { describeCall } from '../../activity/describe-call';
import { describeOutcome } from '../../activity/outcomes';
import { textOf } from '../../conversation/blocks';
import type { Call, FileChange } from '../../conversation/parts';
import { type Position, readLines } from '../../storage/lines';
import { blocksOf, replyBlocks, resultBlocks } from '../lines/content';
import { type Entry, objectOf, stringOf } from '../lines/entry';
import { parseLine } from '../lines/line';
import { changesOf, linesOf } from '../threads/edit-size';

export interface Edit {
  at: number;
  change: FileChange;
}

/** Only a call has this key. */
const CALL_MARK = Buffer.from('"input"');
const RESULT_OF = /"tool_use_id": ?"([^"]+)"/g;

export class EditTally {
  readonly edits: Edit[] = [];
  /** The subagents that this one started. */
  readonly agents = new Set<string>();
  private readonly awaited = new Map<string, Call>();
  private readonly seen = new Set<string>();
  private position: Position | undefined;

  constructor(private readonly cwd: string) {}

  add(entry: Entry): void {
    const { content } = objectOf(entry.message);
    for (const block of entry.type === 'assistant' ? replyBlocks(content) : []) {
      if (block.type !== 'tool_use' || this.seen.has(block.id)) continue;
      this.seen.add(block.id);
      const call = describeCall(block, this.cwd, stringOf(entry.cwd));
      if (call.writes || 'prompt' in block.input) this.awaited.set(block.id, call);
    }
    for (const block of entry.type === 'user' ? blocksOf(content) : []) {
      const call = this.awaited.get(stringOf(block.tool_use_id) ?? '');
      if (!call) continue;
      this.awaited.delete(call.id);
      const details = objectOf(entry.toolUseResult);
      if (typeof details.agentId === 'string') this.agents.add(details.agentId);
      const { outcome } = describeOutcome(call, textOf(resultBlocks(block.content)), block.is_error === true);
      const at = Date.parse(stringOf(entry.timestamp) ?? '') || 0;
      if (outcome === 'ok') for (const change of changesOf(call, linesOf(details))) this.edits.push({ at, change });
    }
  }

  /** Reads what the file has gained. Most of its bytes are results of reads, which are not parsed. */
  async readMore(path: string): Promise<void> {
    const isWanted = (bytes: Buffer): boolean =>
      bytes.includes(CALL_MARK) ||
      (this.awaited.size > 0 &&
        [...bytes.toString('latin1').matchAll(RESULT_OF)].some(([, id]) => this.awaited.has(id!)));
    const { next } = await readLines(
      path,
      ({ bytes, terminated }) => {
        if (isWanted(bytes)) for (const entry of parseLine(bytes.toString(), terminated).entries) this.add(entry);
      },
      this.position,
    );
    this.position = next;
  }
}
