// A loss report, as the sidebar and the rebase tab both show it.

import './losses.css';
import type { ComponentChild, VNode } from 'preact';
import { useState } from 'preact/hooks';
import { meaningOf } from '../../src/conversation/meanings';
import type { Loss, LossReport } from '../../src/compaction/loss/loss-report';
import type { ToHost } from '../../src/protocol';
import { Action, Icon, Link, Message } from '../controls/parts';

const LOSS_ICONS: Record<Loss['kind'], string> = {
  name: 'symbol-variable',
  path: 'file',
  line: 'location',
  value: 'symbol-numeric',
  error: 'error',
  prompt: 'comment',
};
const SHOWN_FIRST = 5;

interface LossActions {
  /** With `kept`, this is a preview's report, and each loss can be kept. */
  kept?: string[];
  post: (message: Extract<ToHost, { type: 'keep' | 'pin' }>) => void;
  onShow: (loss: Loss) => void;
  /** What stands under a loss whose turn is being looked at. */
  under: (loss: Loss) => ComponentChild;
}

export function missingNote({ missing, omitted }: LossReport): string {
  return missing.length + omitted > 0 ? `${missing.length + omitted} missing` : 'nothing missing';
}

export function LossList({ loss: { missing, omitted }, ...props }: LossActions & { loss: LossReport }): VNode {
  const { kept, post } = props;
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? missing : missing.slice(0, SHOWN_FIRST);
  const total = missing.length + omitted;
  return (
    <>
      {total === 0 && (
        <Message level="good">
          <span title={meaningOf('conclusion')}>
            Every name, path, value and error that was checked is in the conclusion.
          </span>
        </Message>
      )}
      <ul class="losses" aria-label="Missing from the conclusion">
        {shown.map((entry) => (
          <LossLine key={`${entry.kind} ${entry.text}`} loss={entry} {...props} />
        ))}
      </ul>
      {shown.length < missing.length ? (
        <div class="small">
          <Link onClick={() => setShowsAll(true)}>Show {missing.length - shown.length} more</Link>
        </div>
      ) : (
        omitted > 0 && (
          <div class="muted small" title={meaningOf('recall')}>
            And {omitted} that matter less. Recall still finds them.
          </div>
        )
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
                onClick={() => post({ type: 'keep', text, keep: false })}
              />
            </li>
          ))}
        </ul>
      )}
    </>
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

function LossLine({ loss: entry, kept, post, onShow, under }: LossActions & { loss: Loss }): VNode {
  const { kind, text, turn, sentence } = entry;
  return (
    <li>
      <div class="loss">
        <Icon name={LOSS_ICONS[kind]} />
        <code class="ellipsis" title={kind === 'prompt' ? `This prompt is cut to an excerpt: ${text}` : text}>
          {kind === 'prompt' && 'Cut: '}
          {text}
        </code>
        <Link label={`Show turn ${turn}`} title={`Show turn ${turn}`} onClick={() => onShow(entry)}>
          {turn}
        </Link>
        {kept &&
          (kind === 'prompt' ? (
            <Action
              icon="pin"
              label={`Pin turn ${turn} to keep it whole`}
              onClick={() => post({ type: 'pin', turn })}
            />
          ) : (
            <Action icon="add" label={`Keep ${text}`} onClick={() => post({ type: 'keep', text, keep: true })} />
          ))}
      </div>
      {sentence && (
        <div class="loss-sentence muted small" title={sentence}>
          {sentence}
        </div>
      )}
      {under(entry)}
    </li>
  );
}
