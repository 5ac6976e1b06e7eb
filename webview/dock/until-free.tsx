import type { VNode } from 'preact';
import { plural } from '../../src/conversation/format';
import { withMeanings } from '../../src/conversation/meanings';
import { Action, Countdown } from '../controls/parts';
import { useStore } from '../state/hooks';
import { capitalized, turnsLabel } from '../wording';

/** What Apply When Free has queued. Its rows stand at the end of each range, which may be far out of sight. */
export function UntilFree(): VNode | null {
  const store = useStore();
  const queued = store.state.proposals.value.filter(({ until }) => until === 'cold');
  const [first] = queued;
  if (!first) return null;
  const what = queued.length > 1 ? plural(queued.length, 'range') : capitalized(turnsLabel(first));
  const withdraw = (): void => queued.forEach(({ id }) => store.post({ type: 'withdrawProposal', id }));
  return (
    <div class="strip until-free">
      <Action
        icon="watch"
        title={withMeanings('Show what is queued', 'apply when free')}
        onClick={() => store.timeline.jumpTo(first.to)}
      >
        {what} queued until free
      </Action>
      <span class="spacer" />
      {first.freeAt !== undefined && <Countdown until={first.freeAt} />}
      <Action icon="close" label="Withdraw What Is Queued" onClick={withdraw} />
    </div>
  );
}
