import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { meaningOf, meaningsIn, withMeanings } from '../../src/conversation/meanings';
import type { Range } from '../../src/conversation/parts';
import type { AdvisorMode, Suggestion } from '../../src/strategy/advice';
import type { AdviceView } from '../../src/views';
import { Action, classes, Icon, Picker } from '../controls/parts';
import { Button } from '../controls/toolkit';
import { useQuote, useStore } from '../state/hooks';
import { rangeOf } from '../state/ranges';
import { capitalized, frees, turnsLabel } from '../wording';

const ACTIONS = { squash: 'Preview Squash', clear: 'Clear', handoff: 'Hand Off' };
const MODES: Record<AdvisorMode, string> = {
  suggest: 'Nothing to suggest yet.',
  automatic: 'Concluded work is squashed for you.',
  manual: 'The advisor makes no suggestions.',
};

export function Advice(): VNode | null {
  const store = useStore();
  const [whole, setWhole] = useState(false);
  const advice = store.state.advice.value;
  if (!advice) return null;
  const { mode, suggestion, holding = MODES[mode] } = advice;
  if (suggestion && advice.episodes) return <RebaseCard suggestion={suggestion} />;
  if (suggestion) return <SuggestionCard suggestion={suggestion} advice={advice} />;
  return (
    <div class="strip advice">
      <button
        class={classes('action', whole && 'whole')}
        title={withMeanings(holding, 'advisor')}
        aria-expanded={whole}
        onClick={() => setWhole(!whole)}
      >
        <Icon name="lightbulb" />
        <span class="ellipsis">{holding}</span>
      </button>
      <Picker name="Advisor mode" value={capitalized(mode)} command="chooseAdvisorMode" />
    </div>
  );
}

function RebaseCard({ suggestion }: { suggestion: Suggestion }): VNode {
  const store = useStore();
  return (
    <section class="bar suggestion" aria-label="Suggestion">
      <div class="lead">
        <Icon name="lightbulb" />
        <span class="spacer" title={meaningsIn(suggestion.reason)}>
          {suggestion.reason}
        </span>
        <Dismiss range={rangeOf(suggestion)} />
      </div>
      <div class="buttons">
        <Button title={meaningOf('rebase')} onClick={() => store.run('rebase')}>
          Rebase…
        </Button>
      </div>
    </section>
  );
}

function Dismiss({ range }: { range: Range }): VNode {
  const store = useStore();
  return (
    <Action icon="close" label="Dismiss Suggestion" onClick={() => store.post({ type: 'dismissSuggestion', range })} />
  );
}

function caveatOf({ to, isGuess }: Suggestion, { due, holding }: AdviceView): string | undefined {
  const automatic =
    due && `Automatic mode squashes ${due.to === to ? 'them' : turnsLabel(due)} before the next request`;
  if (automatic && !isGuess) return `${automatic}, unless you dismiss this.`;
  if (holding) return `Later turns stay. ${holding}`;
  return isGuess ? `Wait if you mean to go on with this work.${automatic ? ` ${automatic}.` : ''}` : undefined;
}

function SuggestionCard({ suggestion, advice }: { suggestion: Suggestion; advice: AdviceView }): VNode {
  const store = useStore();
  const { mode } = advice;
  const { reason } = suggestion;
  const caveat = caveatOf(suggestion, advice);
  const action = suggestion.action === 'clear' && store.isTranscript.value ? 'squash' : suggestion.action;
  const range = rangeOf(suggestion);
  const forecast = useQuote(range);
  const earlier = { from: store.state.clearedThrough.value + 1, to: range.from - 1 };
  const preview = (): void => store.post({ type: 'preview', range });
  const accept = {
    squash: preview,
    clear: () => store.post({ type: 'clear', through: range.to }),
    handoff: () => store.run('handoff'),
  };
  return (
    <section class="bar suggestion" aria-label="Suggestion">
      <div class="lead">
        <Icon name="lightbulb" />
        <div class="spacer" title={meaningsIn(`turn ${reason} ${forecast ? frees(forecast) : ''}`)}>
          <span class="heading">{capitalized(turnsLabel(range))}:</span> {reason}
          <div class="muted price">
            {forecast ? `${frees(forecast)}${action === 'squash' ? '' : ', if squashed'}` : '\u00a0'}
          </div>
          {action === 'clear' && earlier.from <= earlier.to && (
            <div class="muted small">Clear also takes {turnsLabel(earlier)} out of the context.</div>
          )}
          {caveat && <div class="muted small">{caveat}</div>}
        </div>
        <Dismiss range={range} />
      </div>
      <div class="buttons">
        <Button title={meaningsIn(ACTIONS[action])} onClick={accept[action]}>
          {ACTIONS[action]}
        </Button>
        {action !== 'squash' && (
          <Button secondary title={meaningOf('squash')} onClick={preview}>
            {ACTIONS.squash}
          </Button>
        )}
        {mode === 'suggest' && !store.isTranscript.value && (
          <Action
            title="From now on, squash work once the next piece has begun. Each can be undone."
            onClick={() => store.post({ type: 'setAdvisorMode', mode: 'automatic' })}
          >
            Make Automatic
          </Action>
        )}
      </div>
    </section>
  );
}
