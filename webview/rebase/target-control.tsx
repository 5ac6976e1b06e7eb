import './target-control.css';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { formatTokens, messageOf } from '../../src/conversation/format';
import { meaningOf } from '../../src/conversation/meanings';
import type { TabPlan } from '../../src/rebase-protocol';
import { parseTarget } from '../../src/rewrite/rebase/target';
import type { TabStore } from './tab-store';

const STEPS = 100;

/** The scale is logarithmic, since 10k matters more near 80k than near 800k. */
export function TargetControl({ store, plan, tokens }: { store: TabStore; plan: TabPlan; tokens: number }): VNode {
  // While the slider has the focus it keeps its own place, or rounding would pull it back.
  const [step, setStep] = useState<number>();
  const [typed, setTyped] = useState<string>();
  const least = Math.max(1_000, Math.min(plan.leastTokens, tokens));
  const span = Math.log(Math.max(tokens / least, 1.01));
  const size = plan.target ?? plan.tokensAfter;
  const disabled = store.state.value?.progress?.state === 'writing';

  const slide = (next: number): void => {
    setStep(next);
    store.post({ type: 'target', tokens: Math.ceil((least * Math.exp((span * next) / STEPS)) / 1_000) * 1_000 });
  };
  const enter = (field: HTMLInputElement): void => {
    try {
      if (field.value.trim()) store.post({ type: 'target', tokens: parseTarget(field.value) });
      setTyped(undefined);
    } catch (error) {
      field.setCustomValidity(messageOf(error));
      field.reportValidity();
    }
  };
  return (
    <div class="target" title={meaningOf('target', 'token')}>
      <label for="target">Target</label>
      <input
        id="target"
        type="range"
        max={STEPS}
        disabled={disabled}
        value={step ?? Math.round((Math.log(size / least) / span) * STEPS)}
        aria-valuetext={`${formatTokens(size)} tokens`}
        onInput={(event) => slide(event.currentTarget.valueAsNumber)}
        onBlur={() => setStep(undefined)}
      />
      <input
        type="text"
        aria-label="Target size"
        placeholder="e.g. 80k"
        disabled={disabled}
        value={typed ?? (plan.target ? formatTokens(plan.target) : '')}
        onInput={({ currentTarget }) => {
          currentTarget.setCustomValidity('');
          setTyped(currentTarget.value);
        }}
        onChange={(event) => enter(event.currentTarget)}
      />
    </div>
  );
}
