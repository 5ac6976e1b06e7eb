// The background jobs of one open conversation. The log records each start and end; the processes are known only here.

import type { Conversation } from '../../../conversation/conversation';
import { jobNewsIn } from '../../../conversation/turn';
import type { Workspace } from '../workspace';
import { BackgroundJob } from './background-job';

/** As many as a ledger lists. */
const MOST_RUNNING = 8;
const GONE =
  'It ended with its window, or a fork or a handoff left it with another conversation, where it may still run';

export class JobList {
  private readonly jobs = new Map<number, BackgroundJob>();

  constructor(
    private readonly conversation: Conversation,
    /** It is given the job when one has ended by itself. */
    private readonly onChange: (ended?: BackgroundJob) => void,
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
    this.add(job);
    return job;
  }

  /** For a conversation that has none yet, so that they keep their numbers. */
  takeOver(other: JobList): void {
    for (const job of other.running) {
      other.jobs.delete(job.id);
      this.add(job);
    }
  }

  async close(): Promise<void> {
    await Promise.all(this.running.map((job) => job.stop(GONE)));
  }

  private add(job: BackgroundJob): void {
    this.jobs.set(job.id, job);
    void job.done.then(() => this.jobs.has(job.id) && this.onChange(job.wasStopped ? undefined : job));
    this.onChange();
  }
}
