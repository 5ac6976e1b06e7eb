import type { VNode } from 'preact';
import { Button } from '../controls/toolkit';
import { useStore } from '../state/hooks';

/** In place of the composer, since a transcript is read here and continued elsewhere. */
export function TranscriptActions(): VNode | null {
  const store = useStore();
  if (store.state.preview.value || store.timeline.selection.range.value) return null;
  return (
    <section class="bar transcript-actions" aria-label="Transcript">
      <div class="buttons">
        <Button
          secondary={store.state.advice.value?.suggestion !== undefined}
          title="Write the squashed context as a new transcript and resume it. The original is not touched."
          onClick={() => store.run('resumeInClaudeCode')}
        >
          Resume in Claude Code
        </Button>
        <Button
          secondary
          title="Carry on with Squashline’s agent and your API key"
          onClick={() => store.run('continueHere')}
        >
          Continue Here
        </Button>
      </div>
    </section>
  );
}
