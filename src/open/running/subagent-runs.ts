// The subagents of one conversation. Each is an open conversation of its own, which asks and pays through its parent.

import { rm } from 'node:fs/promises';
import { stoppedBy } from '../../agent/stopping';
import { reportOf } from '../../agent/subagents/subagent-report';
import { subagentStart } from '../../agent/subagents/subagent-start';
import type { Assignment } from '../../agent/subagents/subagent-tool';
import { textBlock } from '../../conversation/blocks';
import { Conversation } from '../../conversation/conversation';
import { messageOf, oneLine } from '../../conversation/format';
import { type Log, memoryLog } from '../../conversation/log';
import { TITLE_LENGTH, type ToolOutput } from '../../recording';
import { createLog } from '../../storage/log-file';
import { subagentPath } from '../../storage/subagent-logs';
import type { OpenConversation } from '../open-conversation';
import { newStart } from './prompts';

const PLAN_MODE = 'Plan mode is on, so only commands that are known to read will run.';

export class Subagents {
  readonly running = new Set<OpenConversation>();

  constructor(
    private readonly parent: OpenConversation,
    private readonly open: (log: Log) => OpenConversation,
  ) {}

  /** Resolves when the subagent has come to rest, however that came about. */
  async run(assignment: Assignment, signal: AbortSignal): Promise<ToolOutput> {
    const { parent } = this;
    const child = this.open(await this.logFor(assignment));
    const stopFollowing = this.follow(child);
    const stop = (): void => void child.stop(signal.reason);
    child.isOffScreen = true;
    this.running.add(child);
    signal.addEventListener('abort', stop);
    let failure: string | undefined;
    try {
      this.brief(child, assignment);
      parent.signals.emit('subagent', child);
      signal.throwIfAborted();
      await child.run();
      if (child.conversation.turns.at(-1)!.stopped) failure = stoppedBy(signal);
    } catch (error) {
      failure = signal.aborted ? stoppedBy(signal) : messageOf(error);
    }
    signal.removeEventListener('abort', stop);
    this.running.delete(child);
    stopFollowing();
    // One that is on screen is closed when the user leaves it.
    if (child.isOffScreen) await child.close();
    parent.changed();
    return reportOf(child.conversation, failure);
  }

  private async logFor({ callId }: Assignment): Promise<Log> {
    const { path, conversation, services } = this.parent;
    const start = subagentStart(await newStart(services), conversation);
    if (!path) return memoryLog(new Conversation(start));
    const own = subagentPath(path, conversation, conversation.turns.length, callId);
    // No call runs twice, so a file there is left from a deleted log of the same name.
    await rm(own, { force: true });
    return createLog(own, [start]);
  }

  /** Not through the queue, where an @ or a / would act as if the user had typed it. */
  private brief(child: OpenConversation, { description, prompt }: Assignment): void {
    child.append(
      { type: 'settings', at: child.now(), title: oneLine(description, TITLE_LENGTH) },
      child.recorder.prompt([textBlock(prompt)], child.now()),
    );
    if (child.approvals.mode === 'plan') child.append(child.note(PLAN_MODE));
  }

  /** Each bill is copied as it comes, so that the parent's cost and limit are right during the run and after a crash. */
  private follow({ conversation, signals }: OpenConversation): () => void {
    let copied = 0;
    const copyBills = (): void => {
      const fresh = conversation.events.slice(copied);
      copied += fresh.length;
      for (const event of fresh) {
        if (event.type !== 'request') continue;
        const { type, at, model, effort, usage } = event;
        this.parent.append({ type, at, purpose: 'subagent', model, effort, key: 0, markers: [], usage });
      }
    };
    signals.on('changed', copyBills);
    return () => signals.off('changed', copyBills);
  }
}
