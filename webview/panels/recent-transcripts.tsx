import './recent-transcripts.css';
import type { VNode } from 'preact';
import { formatAge, formatTokens } from '../../src/conversation/format';
import { useStore } from '../state/hooks';

export function RecentTranscripts(): VNode {
  const store = useStore();
  return (
    <section class="recent" aria-labelledby="recent-heading">
      <h2 id="recent-heading">Your Claude Code conversations here</h2>
      {store.state.recentTranscripts.value.map(({ path, title, updatedAt, contextTokens }) => (
        <button key={path} title={title} onClick={() => store.post({ type: 'showConversation', path })}>
          <span class="ellipsis">{title}</span>{' '}
          <span class="muted small">
            {formatAge(store.now.value - updatedAt)}
            {contextTokens > 0 && ` · ${formatTokens(contextTokens)} tokens`}
          </span>
        </button>
      ))}
    </section>
  );
}
