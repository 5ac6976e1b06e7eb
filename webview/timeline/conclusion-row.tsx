import './conclusion.css';
import type { VNode } from 'preact';
import type { Receipt } from '../../src/cache/cache-figures';
import { formatDollars, formatTokens, plural } from '../../src/conversation/format';
import { meaningOf, meaningsIn } from '../../src/conversation/meanings';
import type { ConclusionRow as Conclusion } from '../../src/views';
import { appliesLive, INEXACT_RESTORE } from '../client-wording';
import { classes, Icon, Message, Pending, Section, Tokens, Unseen } from '../controls/parts';
import { Button } from '../controls/toolkit';
import { OpenLink } from '../markdown/links';
import { Markdown } from '../markdown/markdown';
import { ForecastTable } from '../squash/forecast-table';
import { Ledger } from '../squash/ledger';
import { Losses } from '../squash/losses';
import { useLoaded, useStore } from '../state/hooks';
import type { Item } from '../state/outline';
import { rangeOf } from '../state/ranges';
import { aboutDollars, AUTHORS, capitalized, nextRequestCost, turnsLabel } from '../wording';
import { railState } from './rail';
import { Row } from './row';

export function ConclusionRow({ item, conclusion }: { item: Item; conclusion: Conclusion }): VNode {
  const store = useStore();
  const { outline } = store.timeline;
  const open = outline.isOpen(item);
  const { id, trim, tokens, replacedTokens, receipt, stale, rereads } = conclusion;
  const title = conclusion.title.replaceAll(/`|\*\*/g, '');
  const done = trim ? 'trimmed' : 'squashed';
  const before = replacedTokens === undefined ? undefined : formatTokens(replacedTokens);
  const sizes = before && `${before} tokens ${done} to ${formatTokens(tokens)}`;
  // Claude Code may run on a subscription, where nothing is billed.
  const billed = store.state.header.value?.source === 'transcript' ? 'API price' : 'Billed';
  return (
    <Row
      item={item}
      class={classes('conclusion', trim && 'trim')}
      rail={railState(store, conclusion.to)}
      open={open}
      menu={{ webviewSection: 'conclusion', conclusion: id }}
      details={open && <ConclusionDetails conclusion={conclusion} />}
    >
      <div class="conclusion-head">
        <div class="line">
          <Unseen>{trim ? 'Trim:' : 'Conclusion:'}</Unseen>
          <span class={open ? 'heading plain' : 'ellipsis'} title={title}>
            {title}
          </span>
        </div>
        <div class="flag" title={trim ? meaningOf('trim') : meaningOf('squash', 'conclusion')}>
          <Icon name={trim ? 'filter' : 'fold'} />
          <span class="ellipsis">
            {capitalized(turnsLabel(conclusion))} {done}
          </span>
          <span class="figures" title={sizes}>
            {before && `${before} → `}
            <Tokens count={tokens} estimated={conclusion.estimated} />
          </span>
        </div>
        {!open && receipt && (
          <div class="flag" title={meaningOf('receipt', 'forecast')}>
            <Icon name="credit-card" />
            {billed} {formatDollars(receipt.billed.dollars)}, forecast {aboutDollars(receipt.expected.dollars)}
          </div>
        )}
        {!open && !!stale?.length && (
          <div class="flag warning" title={[meaningOf('stale'), ...stale].join('\n')}>
            <Icon name="warning" />
            Stale: {plural(stale.length, 'file')} changed
          </div>
        )}
        {rereads && (
          <div class="flag" title={meaningOf('re-read')}>
            <Icon name="history" />
            Re-read {plural(rereads.files, 'file')}, {formatTokens(rereads.tokens)}
            {rereads.dollars !== undefined && `, ${aboutDollars(rereads.dollars)}`}
          </div>
        )}
      </div>
    </Row>
  );
}

function ConclusionDetails({ conclusion }: { conclusion: Conclusion }): VNode {
  const store = useStore();
  const { id, author, trim, reason, receipt, stale } = conclusion;
  // The price of restoring moves with the context and the cache.
  const inputs = [id, store.state.header.value?.contextTokens, store.cacheIsWarm.value];
  const { value: body, error } = useLoaded(() => store.bridge.ask('conclusion', { id }), inputs);
  if (!body) return <Pending error={error} />;
  const { original } = body;
  return (
    <>
      <div class="muted small" title={meaningsIn(trim ? 'trim' : AUTHORS[author])}>
        {trim ? 'Every word is kept. Each call is one line, and tool output is gone.' : AUTHORS[author]}
        {reason && ` · ${reason}`}
      </div>
      {!!stale?.length && (
        <Message level="warning">
          Changed since this was written:{' '}
          {stale.map((path, index) => [
            index > 0 && ', ',
            <OpenLink opening={{ type: 'openFile', path }}>{path}</OpenLink>,
          ])}
        </Message>
      )}
      <div class="conclusion-summary" role="group" aria-label={trim ? 'Trimmed text' : 'Summary text'} tabIndex={0}>
        <Markdown text={body.summary} />
      </div>
      <div>
        <Ledger prompts={body.prompts} ledger={body.ledger} />
        {original && <Losses loss={original.loss} />}
        {receipt && <ReceiptTable receipt={receipt} />}
        {original && (
          <Section title="Forecast for restoring" note={nextRequestCost(original.restore)}>
            <ForecastTable forecast={original.restore} />
          </Section>
        )}
      </div>
      <div class="buttons">
        <Button
          secondary
          title={trim && meaningOf('squash')}
          onClick={() => store.post({ type: 'preview', range: rangeOf(conclusion) })}
        >
          {trim ? 'Preview Squash' : 'Edit'}
        </Button>
        {original && (
          <Button secondary title={meaningOf('restore')} onClick={() => store.post({ type: 'restore', id })}>
            Restore · {nextRequestCost(original.restore)}
          </Button>
        )}
      </div>
      {original && appliesLive(store.state.header.value?.client) && <div class="muted small">{INEXACT_RESTORE}</div>}
      <div class="muted small">
        {original ? 'Original turns' : 'The original turns are in the conversation that this one was copied from.'}
      </div>
    </>
  );
}

function ReceiptTable({ receipt: { expected, billed } }: { receipt: Receipt }): VNode {
  const lines = [
    ['Cache read', `~${formatTokens(expected.cacheRead)}`, formatTokens(billed.cacheRead)],
    ['Cache write', `~${formatTokens(expected.cacheWrite)}`, formatTokens(billed.cacheWrite)],
    ['Cost', aboutDollars(expected.dollars), formatDollars(billed.dollars)],
  ];
  return (
    <Section title="Receipt" note={formatDollars(billed.dollars)}>
      <table class="facts">
        <tbody>
          <tr>
            <td />
            <th scope="col">Forecast</th>
            <th scope="col">Billed</th>
          </tr>
          {lines.map(([name, forecast, bill]) => (
            <tr title={meaningsIn(name!)}>
              <th scope="row">{name}</th>
              <td class="estimate">{forecast}</td>
              <td>{bill}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Section>
  );
}
