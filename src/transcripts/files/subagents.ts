// Where the lines of the subagent that a call started are, and which files it changed.

import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type Entry, objectOf, stringOf } from '../lines/entry';
import { byFile } from '../threads/edit-size';
import { type Edit, EditTally } from './edit-tally';
import { grouped } from '../threads/grouped';
import type { Sidechains } from '../threads/sidechains';
import type { Thread } from '../threads/thread';

/** An id from a transcript becomes part of a path. */
const PLAIN_ID = /^[\w-]{1,128}$/;

export class Subagents {
  /** By the root of an inline chain, the id of a call with progress lines, or the path of a file. */
  private readonly tallies = new Map<string, EditTally>();
  private chains = new Map<string, string>();

  constructor(
    private readonly path: string,
    private readonly thread: Thread,
    private readonly sidechains: Sidechains,
  ) {}

  fileOf(callId: string): string | undefined {
    return this.agentFile(this.thread.calls.agents.get(callId));
  }

  chainOf(callId: string): string | undefined {
    return this.chains.get(callId);
  }

  addInline(entry: Entry, chain: string): void {
    this.tally(chain).add(entry);
  }

  /** Some clients repeat a subagent's messages in progress lines, which serve when its file is gone. */
  addProgress(entry: Entry): void {
    const { type, message } = objectOf(entry.data);
    const callId = stringOf(entry.parentToolUseID);
    if (type === 'agent_progress' && callId) this.tally(callId).add(objectOf(message));
  }

  /** Gives each call the edits that its subagent has made so far. */
  async update(): Promise<void> {
    const { calls } = this.thread;
    this.matchChains();
    const byAgent = grouped(calls.delegations, ({ id }) => calls.agents.get(id) ?? id);
    for (const [agentId, delegations] of byAgent) {
      const file = this.fileOf(delegations[0]!.id);
      const all = file ? await this.editsIn(file, new Set([agentId])) : undefined;
      // A subagent that is resumed writes on in the same file.
      const filed = grouped(all ?? [], (edit) => delegations.findLast(({ at }) => at <= edit.at) ?? delegations[0]);
      for (const delegation of delegations) {
        const { id } = delegation;
        const edits = all ? filed.get(delegation) : this.tallies.get(this.chainOf(id) ?? id)?.edits;
        calls.setDelegatedChanges(id, byFile(edits?.map(({ change }) => change) ?? []));
      }
    }
  }

  private async editsIn(file: string, visited: Set<string>): Promise<Edit[]> {
    const tally = this.tally(file);
    // A subagent's file that cannot be read must not keep the conversation from opening. Opening it says why.
    await tally.readMore(file).catch(() => {});
    let { edits } = tally;
    for (const agentId of tally.agents) {
      const nested = visited.has(agentId) ? undefined : this.agentFile(agentId);
      if (nested) edits = edits.concat(await this.editsIn(nested, visited.add(agentId)));
    }
    return edits;
  }

  /** Only its prompt ties an inline chain to its call. Calls with the same prompt take their chains in order. */
  private matchChains(): void {
    this.chains = new Map();
    for (const [prompt, same] of grouped(this.thread.calls.delegations, (each) => each.prompt)) {
      const roots = this.sidechains.roots.get(prompt) ?? [];
      // A call that was refused started none.
      const started = same.length > roots.length ? same.filter(({ id }) => !this.thread.calls.isError(id)) : same;
      started.slice(0, roots.length).forEach(({ id }, place) => this.chains.set(id, roots[place]!));
    }
  }

  private agentFile(agentId: string | undefined): string | undefined {
    if (!agentId || !PLAIN_ID.test(agentId)) return undefined;
    const sessions = [basename(this.path, '.jsonl'), ...[...this.thread.sessions].filter((id) => PLAIN_ID.test(id))];
    return [...sessions.map((session) => join(session, 'subagents')), '']
      .map((folder) => join(dirname(this.path), folder, `agent-${agentId}.jsonl`))
      .find((candidate) => existsSync(candidate));
  }

  private tally(key: string): EditTally {
    const tally = this.tallies.get(key) ?? new EditTally(this.thread.origin.cwd ?? '');
    this.tallies.set(key, tally);
    return tally;
  }
}
