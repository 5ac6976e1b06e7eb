import './losses.css';
import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Loss, LossReport } from '../../src/compaction/loss/loss-report';
import { Action, Icon, Link, Message, Pending, Section } from '../controls/parts';
import { useLoaded, useStore } from '../state/hooks';
import { TurnDetails } from '../timeline/turn-details';

const LOSS_ICONS: Record<Loss['kind'], string> = {
  name: 'symbol-variable',
  path: 'file',
  line: 'location',
  value: 'symbol-numeric',
  error: 'error',
  prompt: 'comment',
};
const SHOWN_FIRST = 5;

/** With `kept`, this is a preview's report, and each loss can be kept. */
export function Losses({ loss, kept }: { loss: LossReport; kept?: string[] }): VNode {
  const store = useStore();
  const [showsAll, setShowsAll] = useState(false);
  const { missing, omitted, invented } = loss;
  const shown = showsAll ? missing : missing.slice(0, SHOWN_FIRST);
  const total = missing.length + omitted;
  return (
    <Section title="Loss report" note={total > 0 ? `${total} missing` : 'nothing missing'} open={kept !== undefined}>
      {!kept && <Invented names={invented} />}
      {total === 0 && (
        <Message level="good">Every name, path, value and error that was checked is in the conclusion.</Message>
      )}
      <ul class="losses" aria-label="Missing from the conclusion">
        {shown.map((entry) => (
          <LossLine key={`${entry.kind} ${entry.text}`} loss={entry} inPreview={kept !== undefined} />
        ))}
      </ul>
      {shown.length < missing.length ? (
        <div class="small">
          <Link onClick={() => setShowsAll(true)}>Show {missing.length - shown.length} more</Link>
        </div>
      ) : (
        omitted > 0 && <div class="muted small">And {omitted} that matter less. Recall still finds them.</div>
      )}
      {!!kept?.length && (
        <ul class="losses" aria-label="Kept">
          {kept.map((text) => (
            <li key={text} class="loss kept">
              <Icon name="check" />
              <code class="ellipsis" title={text}>
                {text}
              </code>
              <Action
                icon="close"
                label={`Stop keeping ${text}`}
                onClick={() => store.post({ type: 'keep', text, keep: false })}
              />
            </li>
          ))}
        </ul>
      )}
    </Section>
  );
}

export function Invented({ names }: { names: string[] }): VNode | null {
  if (names.length === 0) return null;
  return (
    <Message level="warning">
      In the summary, but nowhere in the conversation:{' '}
      {names.map((name, index) => [index > 0 && ', ', <code>{name}</code>])}
    </Message>
  );
}

function LossLine({ loss: { kind, text, turn, sentence }, inPreview }: { loss: Loss; inPreview: boolean }): VNode {
  const store = useStore();
  const [peeking, setPeeking] = useState(false);
  // A preview stands in place of its turns, so there the turn opens under the loss.
  const show = (): void => (inPreview ? setPeeking(!peeking) : store.timeline.jumpTo(turn));
  return (
    <li>
      <div class="loss">
        <Icon name={LOSS_ICONS[kind]} />
        <code class="ellipsis" title={kind === 'prompt' ? `This prompt is cut to an excerpt: ${text}` : text}>
          {kind === 'prompt' && 'Cut: '}
          {text}
        </code>
        <Link label={`Show turn ${turn}`} title={`Show turn ${turn}`} onClick={show}>
          {turn}
        </Link>
        {inPreview &&
          (kind === 'prompt' ? (
            <Action
              icon="pin"
              label={`Pin turn ${turn} to keep it whole`}
              onClick={() => store.post({ type: 'pin', turn })}
            />
          ) : (
            <Action icon="add" label={`Keep ${text}`} onClick={() => store.post({ type: 'keep', text, keep: true })} />
          ))}
      </div>
      {sentence && (
        <div class="loss-sentence muted small ellipsis" title={sentence}>
          {sentence}
        </div>
      )}
      {peeking && <Peek turn={turn} />}
    </li>
  );
}

function Peek({ turn }: { turn: number }): VNode {
  const { timeline } = useStore();
  const row = timeline.outline.row(turn);
  const { value: body, error } = useLoaded(() => row && timeline.loadBody(row), [row]);
  return (
    <div class="peek">{row && body ? <TurnDetails row={row} body={body} showText /> : <Pending error={error} />}</div>
  );
}
