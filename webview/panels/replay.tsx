import './replay.css';
import type { VNode } from 'preact';
import { formatDollars, formatTokens, plural } from '../../src/conversation/format';
import { meaningOf, meaningsIn } from '../../src/conversation/meanings';
import { costAgainst, OWN_SETTINGS, type PolicyResult, type ReplayReport } from '../../src/replay/report';
import type { AdvisorMode } from '../../src/strategy/advice';
import { Action } from '../controls/parts';
import { useStore } from '../state/hooks';

const POLICY_NAMES: Record<string, string> = {
  'as-recorded': 'As recorded',
  [OWN_SETTINGS]: 'Squashline, your settings',
  'squashline-plugin': 'The plugin in Claude Code',
  squashline: 'Automatic, with keep-warm',
  'squashline-untouched': 'Keep-warm alone',
  never: 'Never compacted',
};

const ASSUMED: Record<AdvisorMode, string> = {
  suggest: 'if you squash concluded work whenever that is suggested',
  automatic: 'in automatic mode',
  manual: 'in manual mode, if you squash nothing yourself',
};

export function Replay({ report }: { report: ReplayReport }): VNode {
  const store = useStore();
  const { policies, outputCost, advisorMode = 'suggest' } = report;
  const recorded = policies['as-recorded']?.contextCost;
  const ours = policies[OWN_SETTINGS]?.contextCost;
  const longest = Math.max(...Object.values(policies).map((policy) => policy.contextCost)) + outputCost;
  const width = (dollars: number): string => `${longest > 0 ? (100 * dollars) / longest : 0}%`;
  const close = (): void => store.post({ type: 'closeReplay' });
  return (
    <main class="replay" aria-label="Replay" onKeyDown={(event) => event.key === 'Escape' && close()}>
      <div class="line">
        <h1 class="spacer" title={meaningOf('replay', 'context')}>
          Replay
        </h1>
        <Action icon="close" label="Close Replay" onClick={close} />
      </div>
      {!!recorded && ours !== undefined && (
        <div>
          <div class="headline">Context costs {costAgainst(ours, recorded)}</div>
          {formatDollars(ours)} {ASSUMED[advisorMode]}, against {formatDollars(recorded)} as recorded.
        </div>
      )}
      <div class="muted small">
        <div>
          {plural(report.conversations, 'conversation')} · {plural(report.requests, 'request')}
        </div>
        <div>At the prices of {report.model}</div>
      </div>
      <ul class="policies">
        {Object.entries(policies).map(([name, policy]) => (
          <li class={name.startsWith('squashline') ? 'ours' : undefined}>
            <div class="line">
              <span class="ellipsis" title={meaningsIn(POLICY_NAMES[name] ?? name)}>
                {POLICY_NAMES[name] ?? name}
              </span>
              <span class="figures heading">{formatDollars(policy.contextCost)}</span>
            </div>
            <div class="bars" aria-hidden>
              <span class="context-cost" style={{ width: width(policy.contextCost) }} />
              <span class="output-cost" style={{ width: width(outputCost) }} />
            </div>
            <div class="policy-facts muted small">
              {!!recorded && name !== 'as-recorded' && (
                <span class="heading">{costAgainst(policy.contextCost, recorded)}</span>
              )}
              {factsOf(name, policy).map((fact) => (
                <span title={meaningsIn(fact)}>{fact}</span>
              ))}
            </div>
          </li>
        ))}
      </ul>
      <div class="line small">
        <span class="swatch output-cost" />
        <span>Output, the same in each</span>
        <span class="figures">{formatDollars(outputCost)}</span>
      </div>
      <p class="muted small">
        Dollars are at API prices, not a subscription’s bill. A replay prices the recorded requests; it cannot tell
        whether each task would still have succeeded.
      </p>
    </main>
  );
}

/** The re-reads of a recording are not counted, which is not to say that it had none. */
function factsOf(name: string, { meanContextTokens, squashes, rereads }: PolicyResult): string[] {
  return [
    `mean context ${formatTokens(meanContextTokens)}`,
    plural(squashes, 'compaction'),
    ...(name === 'as-recorded' ? [] : [plural(rereads, 're-read')]),
  ];
}
