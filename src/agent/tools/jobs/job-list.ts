// The background jobs of one open conversation. The log records each start and end; the processes are known only here.

import type { Conversation } from '../../../conversation/conversation';
import { jobNewsIn } from '../../../conversation/turn';
import type { Workspace } from '../workspace';
import { BackgroundJob } from './background-job';

/** As many as a ledger lists. */
const MOST_RUNNING = 8;
const GONE = 'It ended with its window, or belongs to the conversation that this one was forked from';

export class JobList {
  private readonly jobs = new Map<number, BackgroundJob>();

  constructor(
    private readonly conversation: Conversation,
    private readonly onChange: () => void,
  ) {}

  get running(): BackgroundJob[] {
    return [...this.jobs.values()].filter(({ ending }) => ending === undefined);
  }

  find(id: number): BackgroundJob | undefined {
    return this.jobs.get(id);
  }

  /** For a job that the log names. Undefined while it runs. */
  endingOf(id: number): string | undefined {
    const job = this.jobs.get(id);
    if (job) return job.ending;
    return this.conversation.turns.flatMap(jobNewsIn).find((news) => news.id === id && news.ending)?.ending ?? GONE;
  }

  get nextId(): number {
    const logged = this.conversation.turns.flatMap(jobNewsIn).map(({ id }) => id);
    return [...logged, ...this.jobs.keys()].reduce((highest, id) => Math.max(highest, id), 0) + 1;
  }

  requireRoom(): void {
    const ids = this.running.map(({ id }) => id);
    if (ids.length >= MOST_RUNNING)
      throw new Error(`Jobs ${ids.join(', ')} are running, which is the limit. Stop one with job first.`);
  }

  start(command: string, workspace: Workspace): BackgroundJob {
    const job = new BackgroundJob(this.nextId, command, workspace);
    this.jobs.set(job.id, job);
    void job.done.then(this.onChange);
    this.onChange();
    return job;
  }

  async close(): Promise<void> {
    await Promise.all(this.running.map((job) => job.stop(GONE)));
  }
}
