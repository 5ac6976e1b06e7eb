import { oneLine } from '../../conversation/format';
import type { ViewState } from '../../protocol';
import { TITLE_LENGTH } from '../../recording';
import type { Host } from '../host';
import { adviceOf, headerOf } from './header';
import { conclusionRows, pinRows, proposalRows } from './rows';

export function stateOf(host: Host): ViewState {
  const { approvalMode, trusted } = host.services.settings();
  const shared = { ...host.status, approvalMode, trusted };
  if (!host.active || host.opening) {
    const empty = { conclusions: [], clearedThrough: 0, pins: [], proposals: [], queued: [] };
    return { ...shared, ...empty, header: null, advice: null, activity: { state: 'idle' }, preview: null };
  }
  const { open, runner, previewer, staleness } = host.active;
  const { conversation } = open;
  return {
    ...shared,
    header: headerOf(open),
    conclusions: conclusionRows(open, (conclusion) => staleness.filesOf(conclusion)),
    clearedThrough: conversation.clearedThrough,
    pins: pinRows(conversation),
    proposals: proposalRows(conversation),
    advice: adviceOf(open),
    activity: runner.activity,
    queued: runner.queue.map(({ text }) => oneLine(text, TITLE_LENGTH)),
    preview: previewer.view,
  };
}
