import './tab.css';
import type { VNode } from 'preact';
import { useEffect, useLayoutEffect } from 'preact/hooks';
import { Link, Message, Tokens } from '../controls/parts';
import { Button } from '../controls/toolkit';
import { BeforeAfter } from './before-after';
import { DetailPane } from './detail-pane';
import { OfferBar } from './offer-bar';
import { RowList } from './row-list';
import type { TabStore } from './tab-store';
import { TargetControl } from './target-control';

/** The keys need a place when the tab opens, and when the button that had the focus has gone. */
function placeFocus(): void {
  if (document.activeElement !== document.body) return;
  (document.getElementById('rows') ?? document.getElementById('detail'))?.focus();
}

export function Tab({ store }: { store: TabStore }): VNode | null {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      if (event.isComposing || !(event.ctrlKey || event.metaKey)) return;
      const isTyping = (event.target as Element).matches('textarea, input[type=text]');
      const isApplied = store.state.value?.progress?.state === 'applied';
      if (event.key === 'Enter') store.apply('now');
      else if (event.key === 'z' && !event.shiftKey && !isTyping && isApplied) store.run('undo');
    };
    document.addEventListener('keydown', onKeyDown);
    return () => document.removeEventListener('keydown', onKeyDown);
  }, []);

  const state = store.state.value;
  useLayoutEffect(() => {
    // A tab that only follows the conversation must not take the focus from elsewhere.
    if (document.hasFocus()) placeFocus();
    window.addEventListener('focus', placeFocus);
    return () => window.removeEventListener('focus', placeFocus);
  }, [state]);
  if (!state) return null;
  const { subject, rows, plan, notice, progress, offer } = state;
  if (!subject || rows?.length === 0)
    return (
      <main class="tab empty">
        <p>{subject ? 'This conversation has no turns in its context yet.' : 'No conversation is open.'}</p>
        <Button onClick={() => store.run('openTranscript')}>Open Transcript…</Button>
      </main>
    );
  if (!rows || !plan) return <main class="tab empty muted">Finding the episodes…</main>;

  const isRebase = subject.kind === 'rebase';
  const tokens = rows.reduce((sum, row) => sum + row.tokens, subject.baseTokens);
  const appliedTo = progress?.state === 'applied' ? progress.tokensBefore : undefined;
  const before = appliedTo ?? offer.forecast?.tokensBefore ?? tokens;
  const changes = appliedTo !== undefined || plan.choices.some(({ action }) => action !== 'pick');
  return (
    <main class="tab" key={subject.path} aria-busy={plan.key === undefined} data-target={plan.target}>
      <header class="overview">
        <div class="headline">
          <div class="sizes">
            <Tokens count={before} estimated={!subject.isMeasured} />
            {changes && (
              <>
                <span class="muted"> → </span>
                <Tokens count={plan.tokensAfter} estimated />
              </>
            )}
          </div>
          <h1 class="ellipsis spacer muted">{subject.title}</h1>
          {isRebase && <TargetControl store={store} plan={plan} tokens={tokens} />}
        </div>
        <BeforeAfter
          store={store}
          rows={rows}
          plan={plan}
          baseTokens={subject.baseTokens}
          forecast={offer.forecast}
          appliedTo={appliedTo}
        />
        <OfferBar store={store} state={state} />
        {notice && (
          <Message level={notice.level} onClose={() => store.post({ type: 'dismissNotice' })}>
            <span class="plain">{notice.text}</span>{' '}
            {notice.actions.map(({ label, command }) => [<Link onClick={() => store.run(command)}>{label}</Link>, ' '])}
          </Message>
        )}
      </header>
      <div class="panes">
        {isRebase && <RowList store={store} rows={rows} plan={plan} />}
        <DetailPane store={store} state={state} />
      </div>
    </main>
  );
}
