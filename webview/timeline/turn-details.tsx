import type { VNode } from 'preact';
import type { CallBody, CallRow, TurnBody, TurnRow } from '../../src/views';
import { Action, Icon, Section, Verbatim } from '../controls/parts';
import { withFileLinks } from '../markdown/links';
import { Markdown } from '../markdown/markdown';
import { useStore } from '../state/hooks';
import { matchesIn } from './matches';

const CHECKS = new Set(['test', 'build', 'lint']);
const OUTCOME_ICONS = { ok: 'check', failed: 'close', denied: 'circle-slash', unknown: 'question' };

/** Success is worth a mark only on a check. */
export function CallOutcome({ call }: { call: CallRow }): VNode | null {
  const { state } = useStore().state.activity.value;
  const { outcome, detail } = call;
  if (!outcome) return state === 'idle' ? null : <Icon name={state === 'asking' ? 'shield' : 'loading'} />;
  const marked = outcome !== 'ok' || CHECKS.has(call.kind);
  if (!marked && !detail) return null;
  return (
    <span class={`outcome ${marked ? outcome : ''}`} title={detail ?? `Outcome: ${outcome}`}>
      {marked && <Icon name={OUTCOME_ICONS[outcome]} />}
      {detail && <span class="ellipsis">{detail}</span>}
    </span>
  );
}

interface DetailsProps {
  row: TurnRow;
  body: TurnBody;
  showText: boolean;
  /** What was searched for. A section that holds it starts open. */
  query?: string;
}

export function TurnDetails({ row, body, showText, query }: DetailsProps): VNode {
  const isFoundIn = (text: string): boolean => query !== undefined && matchesIn(text, query).length > 0;
  const [inThinking, inNotes] = [isFoundIn(body.thinking), body.notes.some(isFoundIn)];
  return (
    <>
      {body.thinking && (
        <Section key={`thinking ${inThinking}`} title="Thinking" open={inThinking || (!showText && !row.more)}>
          <div class="muted">
            <Markdown text={body.thinking} />
          </div>
        </Section>
      )}
      {row.thinking && !body.thinking && <div class="muted small">The text of its thinking was not recorded.</div>}
      {showText && body.text && <Markdown text={body.text} />}
      {body.images.map(
        (url, index) => url.startsWith('data:image/') && <img class="image" src={url} alt={`Image ${index + 1}`} />,
      )}
      {body.calls.map((call, index) => (
        <CallDetails turn={row.n} index={index} call={call} head={row.calls?.[index]} />
      ))}
      {body.notes.length > 0 && (
        <Section key={`notes ${inNotes}`} title="Notes sent with this turn" note={body.notes.length} open={inNotes}>
          {body.notes.map((note) => (
            <Verbatim label="Note">{note}</Verbatim>
          ))}
        </Section>
      )}
    </>
  );
}

function CallDetails({
  turn,
  index,
  call,
  head,
}: {
  turn: number;
  index: number;
  call: CallBody;
  head?: CallRow;
}): VNode {
  const store = useStore();
  const { path } = call;
  return (
    <div class="call">
      <div class="call-title">
        <span class="ellipsis">{call.tool}</span>
        {head && <CallOutcome call={head} />}
        <span class="spacer" />
        {call.hasSubagent && (
          <Action icon="hubot" onClick={() => store.post({ type: 'openSubagent', turn, call: index })}>
            Open Subagent
          </Action>
        )}
        {path && (
          <Action icon="go-to-file" label={`Open ${path}`} onClick={() => store.post({ type: 'openFile', path })} />
        )}
      </div>
      {call.tool === 'plan' ? (
        <Markdown text={call.input} />
      ) : (
        <Verbatim label={`Input of ${call.tool}`}>{call.input}</Verbatim>
      )}
      {call.output && !call.said && <Output tool={call.tool} text={call.output} />}
      {call.said && <div class="call-title">You said</div>}
      {call.said?.map((words) => (
        <Verbatim label="What you said">{words}</Verbatim>
      ))}
    </div>
  );
}

/** Links in longer output would be thousands of nodes. */
const LONGEST_LINKED = 20_000;

function Output({ tool, text }: { tool: string; text: string }): VNode {
  const plain = withoutColours(text);
  return (
    <Verbatim label={`Output of ${tool}`}>{plain.length > LONGEST_LINKED ? plain : withFileLinks(plain)}</Verbatim>
  );
}

export function withoutColours(output: string): string {
  // oxlint-disable-next-line no-control-regex
  return output.replace(/\u001b\[[\d;?]*[A-Za-z]/g, '');
}
