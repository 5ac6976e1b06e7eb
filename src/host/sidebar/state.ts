import { formatTokens, oneLine, plural } from '../../conversation/format';
import type { OpenConversation } from '../../open/open-conversation';
import { TITLE_LENGTH } from '../../recording';
import { waitingEpisodes } from '../../strategy/waiting-episodes';
import type { AdviceView, ViewState } from '../../views';
import type { Host } from '../host';
import { adviceOf, headerOf } from './header';
import { offScreenRows } from './off-screen-rows';
import { conclusionRows, pinRows, proposalRows } from './rows';
import { TodoRows } from './todo-rows';

export function stateOf(host: Host): ViewState {
  const { shown: open } = host;
  const settings = host.services.settings();
  const { model, effort } = open?.isLive ? open.conversation : settings;
  const shared = {
    ...host.status,
    approvalMode: open?.approvals.mode ?? settings.approvalMode,
    sendsWith: { model: host.services.catalog.info(model).name, effort },
    trusted: settings.trusted,
    keepWarm: settings.keepWarm,
    notice: host.noticeOf(open),
    offScreen: offScreenRows(host),
  };
  if (!open) {
    const empty = { conclusions: [], clearedThrough: 0, pins: [], proposals: [], queued: [], todos: [], jobs: [] };
    return { ...shared, ...empty, header: null, advice: null, activity: { state: 'idle' }, preview: null };
  }
  const { conversation, queue, previewer } = open;
  return {
    ...shared,
    header: headerOf(open),
    conclusions: conclusionRows(open),
    clearedThrough: conversation.clearedThrough,
    pins: pinRows(open),
    proposals: proposalRows(open),
    advice: withRebase(open, adviceOf(open)),
    activity: open.activity,
    queued: queue.labels.map((label) => oneLine(label, TITLE_LENGTH)),
    todos: open.isLive ? conversation.reader(TodoRows).current() : [],
    jobs: open.jobs.running.map(({ id, command }) => ({ id, command: oneLine(command, TITLE_LENGTH) })),
    preview: previewer.view,
  };
}

/** In automatic mode the suggestion is about to be applied, so it stays as it is. */
function withRebase({ conversation, isLive }: OpenConversation, advice: AdviceView): AdviceView {
  const isOffered = advice.mode === 'suggest' || (advice.mode === 'automatic' && !isLive);
  const waiting = isOffered && waitingEpisodes(conversation, advice.suggestion);
  if (!waiting) return advice;
  const { from, to, ...episodes } = waiting;
  const reason = `${plural(episodes.count, 'concluded episode')} hold ${formatTokens(episodes.tokens)}`;
  const suggestion = { from, to, reason, trigger: 'milestone', action: 'squash' } as const;
  return { mode: advice.mode, marks: advice.marks, suggestion, episodes };
}
