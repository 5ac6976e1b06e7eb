import type { VNode } from 'preact';
import type { Forecast } from '../../src/cache/cache-figures';
import { formatTokens } from '../../src/conversation/format';
import { meaningOf, meaningsIn, withMeanings } from '../../src/conversation/meanings';
import type { Range } from '../../src/conversation/parts';
import type { Preview } from '../../src/views';
import { whileWaiting } from '../client-wording';
import { classes, Message, Tokens } from '../controls/parts';
import { Button } from '../controls/toolkit';
import { Destination } from '../squash/destination';
import { canApply, previewTitle } from '../squash/preview';
import { useStore } from '../state/hooks';
import { rangeOf } from '../state/ranges';
import { capitalized, gain, nextRequest, turnsLabel } from '../wording';

function Title({ text, before, after }: { text: string; before?: number; after?: number }): VNode {
  return (
    <div class="line">
      <span class="heading ellipsis" title={meaningsIn(text)}>
        {text}
      </span>
      {before !== undefined && after !== undefined && (
        <span class="figures">
          {formatTokens(before)} → <Tokens count={after} estimated />
        </span>
      )}
    </div>
  );
}

function Price({ forecast }: { forecast: Forecast }): VNode {
  return (
    <>
      <div title={meaningsIn(`${gain(forecast)} ${forecast.cold ? 'cache cold' : ''}`)}>
        {gain(forecast)}
        {forecast.cold && ' · cache is cold'}
      </div>
      <div class="muted" title={meaningsIn(nextRequest(forecast))}>
        {nextRequest(forecast)}
      </div>
    </>
  );
}

export function SelectionBar({ range }: { range: Range }): VNode {
  const store = useStore();
  const { selection, viewport } = store.timeline;
  const view = selection.view.value;
  const priced = view && 'forecast' in view ? view : undefined;
  const problem = view && 'problem' in view ? view.problem : undefined;
  const cancel = (): void => {
    selection.set(null);
    viewport.focus();
  };
  return (
    <section class="bar selection-bar" aria-label="Selection" aria-busy={!selection.isCurrent.value}>
      <div aria-live="polite" aria-atomic>
        <Title text={capitalized(turnsLabel(range))} before={priced?.rangeTokens} after={priced?.conclusionTokens} />
        <div class={classes('price', store.isTranscript.value && 'in-tokens')}>
          {problem && <Message level="warning">{problem}</Message>}
          {priced && <Price forecast={priced.forecast} />}
        </div>
      </div>
      {range.from === range.to && <div class="muted small">Shift+click or drag to select a range.</div>}
      <div class="buttons">
        <Button
          disabled={problem !== undefined}
          title={withMeanings('Preview Squash (S)')}
          onClick={() => store.post({ type: 'preview', range: rangeOf(range) })}
        >
          Preview Squash
        </Button>
        <Button secondary title="Escape" onClick={cancel}>
          Cancel
        </Button>
      </div>
    </section>
  );
}

export function PreviewBar({ preview }: { preview: Preview }): VNode {
  const store = useStore();
  const { action, problem, waiting, forecast } = preview;
  const client = store.state.header.value?.client;
  const disabled = !canApply(preview);
  return (
    <section class="bar preview-bar" aria-label="Preview">
      <Title text={previewTitle(preview)} before={preview.rangeTokens} after={preview.conclusionTokens} />
      <div class="price" aria-live="polite">
        {problem && !preview.writing ? (
          <Message level="warning">{problem}</Message>
        ) : waiting ? (
          <Message level="info">{whileWaiting(client)}</Message>
        ) : (
          <Price forecast={forecast} />
        )}
      </div>
      {client && action === 'squash' && !waiting && <Destination client={client} />}
      <div class="buttons">
        <Button disabled={disabled} onClick={() => store.post({ type: 'apply', when: 'now' })}>
          {action === 'handoff' ? 'Hand Off' : 'Apply'}
        </Button>
        {action === 'squash' && !forecast.cold && (
          <Button
            secondary
            disabled={disabled}
            title={meaningOf('apply when free', 'cache')}
            onClick={() => store.post({ type: 'apply', when: 'cold' })}
          >
            Apply When Free
          </Button>
        )}
        <Button secondary onClick={() => store.post({ type: 'cancelPreview' })}>
          Cancel
        </Button>
      </div>
    </section>
  );
}
