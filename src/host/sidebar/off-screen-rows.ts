import { oneLine } from '../../conversation/format';
import type { OpenConversation } from '../../open/open-conversation';
import { TITLE_LENGTH } from '../../recording';
import type { OffScreenRow } from '../../views';
import type { Host } from '../host';

export function offScreenRows(host: Host): OffScreenRow[] {
  const { shown, offScreen } = host;
  const row = ({ path, conversation }: OpenConversation, state: OffScreenRow['state']): OffScreenRow => ({
    path,
    title: oneLine(conversation.title, TITLE_LENGTH),
    state,
  });
  // The parent of the subagent on screen only waits for it.
  const left = [...offScreen].filter(({ subagents }) => !shown || !subagents.running.has(shown));
  return [
    ...left.map((open) => row(open, stateOffScreen(host, open))),
    ...[...(shown?.subagents.running ?? [])].map((open) => row(open, 'subagent')),
  ];
}

function stateOffScreen(host: Host, open: OpenConversation): OffScreenRow['state'] {
  if (open.question) return open.question.approval.questions ? 'questioning' : 'asking';
  if (open.isBusy) return 'working';
  if (host.noticeOf(open)?.level === 'error') return 'failed';
  if (open.jobs.running.length > 0) return 'serving';
  return open.conversation.turns.at(-1)?.stopped ? 'stopped' : 'done';
}
