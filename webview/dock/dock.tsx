import './dock.css';
import type { VNode } from 'preact';
import { withMeanings } from '../../src/conversation/meanings';
import { RunningJobs } from '../agenda/running-jobs';
import { TodoList } from '../agenda/todo-list';
import { appliesLive, INEXACT_UNDO } from '../client-wording';
import { Action, Icon, Link, Message } from '../controls/parts';
import { useStore } from '../state/hooks';
import { nextRequest, nextRequestCost } from '../wording';
import { Advice } from './advice';
import { ApprovalCard } from './approval';
import { KeepWarmStrip } from './keep-warm-strip';
import { OffScreen } from './off-screen';
import { PreviewBar, SelectionBar } from './range-bars';
import { UntilFree } from './until-free';

/** What stays in sight under the timeline. Of the bars about a range, only the most pressing is shown. */
export function Dock(): VNode {
  const { state, timeline, isEmpty } = useStore();
  const activity = state.activity.value;
  const preview = state.preview.value;
  const range = timeline.selection.range.value;
  const atRest = !preview && !range && activity.state !== 'asking' && !isEmpty.value;
  return (
    <div class="dock">
      <OffScreen />
      <TodoList />
      <RunningJobs />
      <Notice />
      {preview ? <PreviewBar preview={preview} /> : range && <SelectionBar range={range} />}
      {activity.state === 'asking' && <ApprovalCard key={activity.approval.id} approval={activity.approval} />}
      {atRest && !state.header.value?.isSubagent && <Advice />}
      {atRest && <KeepWarmStrip />}
      {atRest && <Rewind command="undo" />}
      {atRest && <Rewind command="redo" />}
      <UntilFree />
      <Queue />
      <Announcer />
    </div>
  );
}

function Notice(): VNode | null {
  const store = useStore();
  const notice = store.state.notice.value;
  if (!notice) return null;
  const { level, text, actions } = notice;
  return (
    <div class={`notice ${level}`}>
      <Message level={level}>
        <span class="plain">{text}</span>{' '}
        {actions.map(({ label, command }, index) => [
          index > 0 && ' · ',
          <Link onClick={() => store.run(command)}>{label}</Link>,
        ])}
      </Message>
      <Action icon="close" label="Dismiss Notice" onClick={() => store.post({ type: 'dismissNotice' })} />
    </div>
  );
}

function Rewind({ command }: { command: 'undo' | 'redo' }): VNode | null {
  const store = useStore();
  const step = store.state.header.value?.[command];
  if (!step) return null;
  const client = store.state.header.value?.client;
  const caveat = command === 'undo' && appliesLive(client) ? `. ${INEXACT_UNDO}` : '';
  return (
    <div class="strip">
      <Action
        icon={command === 'undo' ? 'discard' : 'redo'}
        title={withMeanings(nextRequest(step.forecast) + caveat, step.label)}
        disabled={client?.isApplying}
        onClick={() => store.run(command)}
      >
        {command === 'undo' ? 'Undo' : 'Redo'} {step.label}
      </Action>
      <span class="figures estimate" title={withMeanings(nextRequest(step.forecast))}>
        {nextRequestCost(step.forecast)}
      </span>
    </div>
  );
}

function Queue(): VNode {
  const store = useStore();
  return (
    <>
      {store.state.queued.value.map((text, index) => (
        <div class="strip queued" title={`When this turn ends: ${text}`}>
          <Icon name="watch" />
          <span class="ellipsis spacer">Queued: {text}</span>
          <Action icon="close" label="Remove Queued Message" onClick={() => store.post({ type: 'unqueue', index })} />
        </div>
      ))}
    </>
  );
}

/** Tells a screen reader what the eye would notice. */
function Announcer(): VNode {
  const { state } = useStore();
  const activity = state.activity.value;
  const notice = state.notice.value;
  const asking = activity.state === 'asking' && activity.approval.questions ? 'Answer needed' : 'Approval needed';
  const doing = { idle: 'Ready', working: 'Working', retrying: 'Retrying', asking }[activity.state];
  return (
    <div class="unseen" role="status">
      {notice?.level === 'info' ? `${doing}. ${notice.text}` : doing}
    </div>
  );
}
