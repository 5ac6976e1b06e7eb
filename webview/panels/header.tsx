import './header.css';
import type { VNode } from 'preact';
import { formatDollars, formatShare, formatTokens } from '../../src/conversation/format';
import { meaningOf, withMeanings } from '../../src/conversation/meanings';
import { appliesLive } from '../client-wording';
import { Countdown, Icon, Tokens, Unseen } from '../controls/parts';
import { useStore } from '../state/hooks';

export function Header(): VNode {
  const store = useStore();
  const header = store.state.header.value;
  if (!header) {
    return (
      <header class="header">
        <div class="line">
          <h1 class="spacer">Opening…</h1>
        </div>
        <div class="gauges" role="status">
          <Icon name="loading" />
          <span class="muted">Reading the conversation</span>
        </div>
      </header>
    );
  }
  const { title, source, contextTokens, cache, dollars, upkeepDollars } = header;
  const panel = store.panel.value;
  const warm = store.cacheIsWarm.value;
  const share = (tokens: number): string => `${Math.min(100, (100 * tokens) / header.window)}%`;
  const cost = [
    source === 'agent' ? 'Spent on this conversation' : 'What this conversation costs at API prices',
    !!upkeepDollars && `of which ${formatDollars(upkeepDollars)} kept the cache warm`,
  ];
  return (
    <header class="header">
      <div class="line">
        <h1 class="ellipsis spacer" title={title}>
          {title}
        </h1>
        {source === 'sample' && (
          <span class="tag" title="A made-up conversation. Its figures and its warm cache are simulated.">
            Simulated
          </span>
        )}
        {header.isSubagent && (
          <span
            class="tag"
            title="The agent started this for research, and gets only its last answer. Its cost counts in that conversation's."
          >
            Subagent
          </span>
        )}
        {appliesLive(header.client) && (
          <span class="tag" title={withMeanings('Running in Claude Code with the plugin. Apply changes it there.')}>
            Live
          </span>
        )}
        {source === 'transcript' && !appliesLive(header.client) && (
          <span class="tag" title="Recorded by Claude Code. Squashing it here never changes its file.">
            Transcript
          </span>
        )}
      </div>
      <button
        class="gauges"
        title={withMeanings('The size of the context, out of the model’s window. Click to see it over time.')}
        aria-expanded={panel === 'picture'}
        onClick={() => store.showPanel(panel === 'picture' ? undefined : 'picture')}
      >
        <Icon name="graph" />
        <Unseen>Context:</Unseen>
        <span class="context">
          <Tokens count={contextTokens} estimated={header.estimated} />{' '}
          <span class="muted">of {formatTokens(header.window)}</span>
        </span>
        {source === 'transcript' && <span class="share">{formatShare(contextTokens, header.window)}</span>}
        <span
          class={source === 'transcript' ? 'ellipsis muted at-api-prices' : 'ellipsis'}
          title={cost.filter(Boolean).join(', ')}
        >
          {dollars === undefined ? 'cost unknown' : formatDollars(dollars)}
        </span>
        <span
          class={`cache ${warm ? 'cached' : 'expired'}`}
          title={
            warm
              ? withMeanings('The time until the cache expires. Each request starts it again.')
              : meaningOf('cache', 'cold')
          }
        >
          <span class="node" />
          {warm ? (
            <span>
              cached <Countdown until={cache.expiresAt!} />
            </span>
          ) : (
            'cache cold'
          )}
        </span>
      </button>
      <div class="meter" aria-hidden>
        <span class={warm ? 'unwritten' : 'expired'} style={{ width: share(contextTokens) }} />
        {warm && <span class="cached" style={{ width: share(Math.min(cache.cachedTokens, contextTokens)) }} />}
      </div>
    </header>
  );
}
