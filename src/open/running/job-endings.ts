import type { BackgroundJob } from '../../agent/tools/jobs/background-job';
import { jobStatus } from '../../agent/tools/jobs/job-tool';
import type { NoteEvent } from '../../conversation/events';
import { oneLine } from '../../conversation/format';
import { jobNewsIn } from '../../conversation/turn';
import type { OpenConversation } from '../open-conversation';

const QUOTED_LENGTH = 120;

/** A job's line just goes from the sidebar. An agent at work is told why, and otherwise the user is. */
export function jobsChanged(open: OpenConversation, ended?: BackgroundJob): void {
  if (ended && !open.isRunning) {
    const quoted = (text: string): string => oneLine(open.services.toolbox().redact(text), QUOTED_LENGTH);
    const lastLine = ended.latestOutput.trimEnd().split('\n').at(-1);
    const lines = [jobStatus(ended.id, ended.ending), `It ran: ${quoted(ended.command)}`];
    open.tell([...lines, ...(lastLine ? [`It last printed: ${quoted(lastLine)}`] : [])].join('\n'));
  }
  open.changed();
}

/** HANDOFF.md names the running jobs by number, so they go with the work. The notes let their ends be told. */
export function handOverJobs(from: OpenConversation, to: OpenConversation): void {
  to.jobs.takeOver(from.jobs);
  for (const { id } of to.jobs.running) to.append({ ...to.note(jobStatus(id, undefined)), job: { id } });
}

/** Notes, on the last turn, for the jobs that the model is wrong about. Another window takes ours to be over. */
export function jobEndings(open: OpenConversation): NoteEvent[] {
  const { conversation, jobs } = open;
  // A note on a turn that was already sent would change its bytes.
  if (conversation.isMeasured || conversation.context.length === 0) return [];
  const turns = conversation.turnsIn({ from: conversation.clearedThrough + 1, to: conversation.turns.length });
  const told = new Map(turns.flatMap(jobNewsIn).map(({ id, ending }) => [id, ending]));
  return [...told].flatMap(([id, toldEnding]) => {
    const isRunning = jobs.running.some((job) => job.id === id);
    if (isRunning !== Boolean(toldEnding)) return [];
    const ending = jobs.endingOf(id);
    return { ...open.note(jobStatus(id, ending)), job: { id, ending } };
  });
}
