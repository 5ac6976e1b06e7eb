import type { VNode } from 'preact';
import type { OffScreenRow } from '../../src/views';
import { Action } from '../controls/parts';
import { useStore } from '../state/hooks';

const STATES: Record<OffScreenRow['state'], { icon: string; label: string; offers?: 'stop' | 'dismiss' }> = {
  subagent: { icon: 'hubot', label: 'Subagent', offers: 'stop' },
  working: { icon: 'loading', label: 'Working', offers: 'stop' },
  asking: { icon: 'bell-dot', label: 'Needs approval', offers: 'stop' },
  questioning: { icon: 'bell-dot', label: 'Has a question', offers: 'stop' },
  stopped: { icon: 'debug-stop', label: 'Stopped', offers: 'dismiss' },
  serving: { icon: 'terminal', label: 'Running a job' },
  done: { icon: 'check', label: 'Finished', offers: 'dismiss' },
  failed: { icon: 'error', label: 'Failed', offers: 'dismiss' },
};

/** The conversations that went on after the user left them, and the subagents of this one. */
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
          {STATES[state].offers === 'stop' && (
            <Action label={`Stop ${title}`} onClick={() => store.post({ type: 'stopOffScreen', path })}>
              Stop
            </Action>
          )}
          {STATES[state].offers === 'dismiss' && (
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
