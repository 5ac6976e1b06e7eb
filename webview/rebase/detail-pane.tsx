import './detail-pane.css';
import '../squash/preview.css';
import type { VNode } from 'preact';
import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import { formatTokens, plural } from '../../src/conversation/format';
import { meaningOf, meaningsIn } from '../../src/conversation/meanings';
import type { Detail, SummaryView, TabState } from '../../src/rebase-protocol';
import { writingCost, WRITTEN_BY_CLIENT } from '../client-wording';
import { Action, classes, Link, Message, Tokens } from '../controls/parts';
import { Invented, LossList, missingNote } from '../squash/loss-list';
import { AUTHORS, turnsLabel } from '../wording';
import { Passages } from './passages';
import type { TabStore } from './tab-store';

interface Props {
  store: TabStore;
  state: TabState;
}

const BECOMES = { pick: 'as they stand', trim: 'trimmed', squash: 'squashed' };

export function DetailPane({ store, state }: Props): VNode {
  const { detail, plan } = state;
  return (
    <section
      id="detail"
      key={`${detail?.from} ${detail?.action}`}
      class={classes(plan?.key === undefined && 'outdated')}
      aria-label="What the model will see"
      tabIndex={0}
      onKeyDown={(event) => event.key === 'Escape' && !event.isComposing && document.getElementById('rows')?.focus()}
    >
      {detail && <Contents store={store} state={state} detail={detail} />}
    </section>
  );
}

function Contents({ store, state, detail }: Props & { detail: Detail }): VNode {
  const { from, to, action, summary, loss, moreTurns, warning } = detail;
  const [peeked, setPeeked] = useState<string>();
  return (
    <article>
      <header>
        <h2 class="ellipsis" title={detail.title}>
          {detail.title}
        </h2>
        <p class="muted" title={meaningOf('turn', action)}>
          What the model will see of {turnsLabel(detail)}, {BECOMES[action]} · {formatTokens(detail.tokens)}
          {action !== 'pick' && [' → ', <Tokens count={detail.tokensAfter} estimated />]}
        </p>
        {action !== 'pick' && (
          <nav class="links" aria-label="Parts">
            {summary && <Jump to="summary-part">Summary</Jump>}
            {summary && (
              <Jump to="rest" title={meaningOf('ledger')}>
                Ledger
              </Jump>
            )}
            {loss && <Jump to="losses" title={meaningOf('loss report')}>{`Losses: ${missingNote(loss)}`}</Jump>}
          </nav>
        )}
      </header>
      {warning && <Message level="warning">{warning}</Message>}
      <Passages passages={detail.passages} />
      {summary && <Summary store={store} state={state} detail={detail} summary={summary} />}
      {loss && <Invented names={loss.invented} />}
      <div id="rest" class="passages">
        <Passages passages={detail.rest} />
      </div>
      {moreTurns > 0 && (
        <p>
          <Link onClick={() => store.post({ type: 'showMore' })}>
            Show more of the {plural(moreTurns, 'turn')} left
          </Link>
        </p>
      )}
      {loss && (
        <div id="losses">
          <h3 title={meaningOf('loss report')}>What it loses</h3>
          <LossList
            loss={loss}
            kept={detail.kept}
            post={(message) => store.post(message.type === 'keep' ? { ...message, range: { from, to } } : message)}
            onShow={({ text, turn }) => {
              setPeeked(peeked === text ? undefined : text);
              store.post({ type: 'peek', turn });
            }}
            under={({ text, turn }) =>
              peeked === text &&
              state.peek?.turn === turn && (
                <div class="peek">
                  <Passages passages={state.peek.passages} />
                </div>
              )
            }
          />
        </div>
      )}
    </article>
  );
}

function Jump({ to, title, children }: { to: string; title?: string; children: string }): VNode {
  return (
    <Link title={title} onClick={() => document.getElementById(to)!.scrollIntoView()}>
      {children}
    </Link>
  );
}

function Summary({ store, state, detail, summary }: Props & { detail: Detail; summary: SummaryView }): VNode {
  const { text, author, replacedAuthor, isWriting } = summary;
  const range = { from: detail.from, to: detail.to };
  // Typing runs ahead of the host's echo.
  const [typed, setTyped] = useState<string>();
  useLayoutEffect(() => setTyped((last) => (last === text || isWriting ? undefined : last)), [text, isWriting]);
  const field = useRef<HTMLTextAreaElement>(null);
  useLayoutEffect(() => field.current!.setSelectionRange(0, 0), []);
  const isBusy = state.progress?.state === 'writing';
  const client = state.subject?.client;
  const replace = (type: 'useDigest' | 'useReplaced'): void => {
    setTyped(undefined);
    store.post({ type, range });
  };
  return (
    <div id="summary-part" class="passage">
      <div class="byline">
        <h3>Summary</h3>
        <span class="muted small ellipsis spacer" title={meaningsIn(AUTHORS[author])}>
          {isWriting ? 'Claude is writing…' : AUTHORS[author]}
        </span>
        {replacedAuthor && !isBusy && (
          <Action onClick={() => replace('useReplaced')}>
            {replacedAuthor === 'user' ? 'Use Mine' : 'Use Earlier'}
          </Action>
        )}
        {author !== 'digest' && !isBusy && (
          <Action title={meaningOf('digest')} onClick={() => replace('useDigest')}>
            Use Digest
          </Action>
        )}
        {(state.hasKey || client?.writes) && !isBusy && (
          <Action title={client?.writes && WRITTEN_BY_CLIENT} onClick={() => store.post({ type: 'write', range })}>
            Write This One · {writingCost(client, summary.dollars)}
          </Action>
        )}
      </div>
      <textarea
        id="summary"
        ref={field}
        class="summary"
        aria-label="Summary"
        readOnly={isBusy}
        spellcheck={false}
        value={typed ?? text}
        onInput={({ currentTarget: { value } }) => {
          setTyped(value);
          store.post({ type: 'editSummary', range, summary: value });
        }}
      />
    </div>
  );
}
