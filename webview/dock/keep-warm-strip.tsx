import type { VNode } from 'preact';
import { formatDollars } from '../../src/conversation/format';
import { meaningOf } from '../../src/conversation/meanings';
import { Icon, Picker } from '../controls/parts';
import { useStore } from '../state/hooks';

/** It spends money unasked, so whether it is on, and what it has spent, stay in sight. */
export function KeepWarmStrip(): VNode | null {
  const { state } = useStore();
  const header = state.header.value;
  if (header?.source !== 'agent' || header.isSubagent) return null;
  return (
    <div class="strip keep-warm" title={meaningOf('keep-warm', 'cache')}>
      <Icon name="flame" />
      <span class="ellipsis spacer">
        Keep the cache warm{!!header.upkeepDollars && ` · ${formatDollars(header.upkeepDollars)} so far`}
      </span>
      <Picker name="Keep-warm" value={state.keepWarm.value ? 'On' : 'Off'} command="chooseKeepWarm" />
    </div>
  );
}
