import type { VNode } from 'preact';
import type { OffScreenRow } from '../../src/protocol';
import { Action } from '../controls/parts';
import { useStore } from '../state/hooks';

const STATES: Record<OffScreenRow['state'], { icon: string; label: string }> = {
  working: { icon: 'loading', label: 'Working' },
  asking: { icon: 'bell-dot', label: 'Needs approval' },
  serving: { icon: 'terminal', label: 'Running a job' },
  done: { icon: 'check', label: 'Finished' },
  failed: { icon: 'error', label: 'Failed' },
};

/** The conversations that went on after the user left them. */
export function OffScreen(): VNode {
  const store = useStore();
  return (
    <>
      {store.state.offScreen.value.map(({ path, title, state }) => (
        <div key={path} class={`strip off-screen ${state}`}>
          <Action
            icon={STATES[state].icon}
            title={`Show this conversation: ${title}`}
            onClick={() => store.post({ type: 'showConversation', path })}
          >
            {STATES[state].label}: {title}
          </Action>
          <span class="spacer" />
          {(state === 'done' || state === 'failed') && (
            <Action
              icon="close"
              label={`Dismiss ${title}`}
              onClick={() => store.post({ type: 'closeOffScreen', path })}
            />
          )}
        </div>
      ))}
    </>
  );
}
