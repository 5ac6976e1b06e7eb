// The one forecast and its buttons, or what has become of an Apply.

import './offer-bar.css';
import type { ComponentChildren, VNode } from 'preact';
import { formatTokens } from '../../src/conversation/format';
import { meaningOf, meaningsIn, withMeanings } from '../../src/conversation/meanings';
import type { Progress, TabState } from '../../src/rebase-protocol';
import { INEXACT_UNDO, whileWaiting, writingCost, WRITTEN_BY_CLIENT } from '../client-wording';
import { Icon, Message } from '../controls/parts';
import { Button } from '../controls/toolkit';
import { Destination } from '../squash/destination';
import { gain, nextRequest } from '../wording';
import type { TabStore } from './tab-store';

interface Props {
  store: TabStore;
  state: TabState;
}

function Bar({ says, children }: { says: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section class="offer" aria-label="Forecast">
      <div class="says" role="status">
        {says}
      </div>
      <div class="buttons">{children}</div>
    </section>
  );
}

export function OfferBar({ store, state }: Props): VNode {
  const { progress, offer, hasKey } = state;
  if (progress) return <ProgressBar key={progress.state} store={store} state={state} progress={progress} />;
  const { forecast, unwritten, isHandoff } = offer;
  const { client } = state.subject!;
  return (
    <Bar says={<Verdict state={state} />}>
      {(hasKey || client?.writes) && unwritten && (
        <Button
          secondary
          title={withMeanings(
            `In place of the digests. Typed summaries stay. ${client?.writes ? WRITTEN_BY_CLIENT : ''}`.trim(),
          )}
          onClick={() => store.post({ type: 'write' })}
        >
          Write {unwritten.count > 1 && `All ${unwritten.count} `}with Claude · {writingCost(client, unwritten.dollars)}
        </Button>
      )}
      {forecast && !forecast.cold && !isHandoff && (
        <Button
          secondary
          disabled={!store.canApply}
          title={meaningOf('apply when free', 'cache')}
          onClick={() => store.apply('cold')}
        >
          Apply When Free
        </Button>
      )}
      <Button
        disabled={!store.canApply}
        title={isHandoff ? withMeanings('Hand Off (Ctrl+Enter)') : 'Ctrl+Enter'}
        onClick={() => store.apply('now')}
      >
        {isHandoff ? 'Hand Off' : 'Apply'}
      </Button>
    </Bar>
  );
}

function Verdict({ state: { plan, offer, subject } }: Pick<Props, 'state'>): VNode {
  const { forecast, problem } = offer;
  const { key, shortfall, target } = plan!;
  const warning = problem ?? shortfall;
  const idle =
    target && !shortfall
      ? `The context is within ${formatTokens(target)} already.`
      : 'Every row is a pick. Trim or squash one, or set a target.';
  return (
    <>
      {forecast ? (
        <div title={meaningsIn(`${gain(forecast)} ${nextRequest(forecast)}`)}>
          <span class="heading">{gain(forecast)}.</span> {nextRequest(forecast)}.
        </div>
      ) : (
        <div class="muted" title={meaningsIn(idle)}>
          {key === undefined ? 'Estimated. Working out the exact preview…' : idle}
        </div>
      )}
      {forecast && !offer.isHandoff && subject?.client && <Destination client={subject.client} caveat={INEXACT_UNDO} />}
      {warning && <Message level="warning">{warning}</Message>}
    </>
  );
}

function ProgressBar({ store, state, progress }: Props & { progress: Progress }): VNode {
  const { isTranscript, needsResume, client } = state.subject!;
  const cancel = (
    <Button secondary onClick={() => store.post({ type: 'cancelWaiting' })}>
      Cancel
    </Button>
  );
  switch (progress.state) {
    case 'writing':
      return (
        <Bar
          says={
            <div class="line">
              <Icon name="loading" /> Claude is writing summary {progress.done + 1} of {progress.count}…
            </div>
          }
        >
          <Button secondary onClick={() => store.post({ type: 'stopSummary' })}>
            Stop Writing
          </Button>
        </Bar>
      );
    case 'waiting':
      return <Bar says={<Message level="info">{whileWaiting(client)}</Message>}>{cancel}</Bar>;
    case 'queued': {
      const time = new Date(progress.freeAt).toLocaleTimeString([], { timeStyle: 'short' });
      const says = `Queued until the cache is cold: at ${time}, unless a request renews it first.`;
      return (
        <Bar says={<Message level="info">{says}</Message>}>
          {cancel}
          <Button secondary disabled={!store.canApply} onClick={() => store.apply('now')}>
            Apply Now
          </Button>
        </Bar>
      );
    }
    case 'applied': {
      const sender = isTranscript ? 'Claude Code now sends' : 'Requests now send';
      const next = needsResume ? 'Claude Code gets it once you resume.' : `${sender} the new context.`;
      return (
        <Bar says={<Message level="good">Applied. {next}</Message>}>
          <Button secondary title="Ctrl+Z" disabled={client?.isApplying} onClick={() => store.run('undo')}>
            Undo
          </Button>
          {needsResume ? (
            <Button onClick={() => store.run('resumeInClaudeCode')}>Resume in Claude Code</Button>
          ) : (
            <Button onClick={() => store.post({ type: 'close' })}>Close</Button>
          )}
        </Bar>
      );
    }
  }
}
