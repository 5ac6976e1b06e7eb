import { jobStatus } from '../../agent/tools/jobs/job-tool';
import type { NoteEvent } from '../../conversation/events';
import { jobNewsIn } from '../../conversation/turn';
import type { OpenConversation } from '../open-conversation';

/** Notes, on the last turn, for the jobs that the model still takes to be running and that are over. */
export function jobEndings(open: OpenConversation): NoteEvent[] {
  const { conversation, jobs } = open;
  // A note on a turn that was already sent would change its bytes.
  if (conversation.isMeasured || conversation.context.length === 0) return [];
  const turns = conversation.turnsIn({ from: conversation.clearedThrough + 1, to: conversation.turns.length });
  const told = new Map(turns.flatMap(jobNewsIn).map(({ id, ending }) => [id, ending]));
  return [...told].flatMap(([id, toldEnding]) => {
    const ending = toldEnding ? undefined : jobs.endingOf(id);
    return ending ? { ...open.note(jobStatus(id, ending)), job: { id, ending } } : [];
  });
}
