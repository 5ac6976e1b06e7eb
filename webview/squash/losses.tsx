import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { LossReport } from '../../src/compaction/loss/loss-report';
import { Pending, Section } from '../controls/parts';
import { useLoaded, useStore } from '../state/hooks';
import { TurnDetails } from '../timeline/turn-details';
import { Invented, LossList, missingNote } from './loss-list';

/** With `kept`, this is a preview's report. A preview stands in place of its turns, so there a turn opens under its loss. */
export function Losses({ loss, kept }: { loss: LossReport; kept?: string[] }): VNode {
  const store = useStore();
  const [peeked, setPeeked] = useState<string>();
  return (
    <Section title="Loss report" note={missingNote(loss)} open={kept !== undefined}>
      {!kept && <Invented names={loss.invented} />}
      <LossList
        loss={loss}
        kept={kept}
        post={(message) => store.post(message)}
        onShow={({ text, turn }) =>
          kept ? setPeeked(peeked === text ? undefined : text) : store.timeline.jumpTo(turn)
        }
        under={({ text, turn }) => peeked === text && <Peek turn={turn} />}
      />
    </Section>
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
