import type { VNode } from 'preact';
import { Button } from '../controls/toolkit';
import { useStore } from '../state/hooks';

/** In place of the composer, since a subagent takes its task from the agent that started it. */
export function SubagentActions(): VNode {
  const store = useStore();
  return (
    <section class="bar transcript-actions" aria-label="Subagent">
      <div class="buttons">
        <Button secondary onClick={() => store.run('leaveSubagent')}>
          Back to Conversation
        </Button>
        {store.isRunning.value && (
          <Button secondary title="The agent that started it goes on" onClick={() => store.run('stop')}>
            Stop Subagent
          </Button>
        )}
      </div>
    </section>
  );
}
