import type { VNode } from 'preact';
import { Countdown, Section } from '../controls/parts';
import { Markdown } from '../markdown/markdown';
import { useStore } from '../state/hooks';
import { Aside } from './row';
import { withoutColours } from './turn-details';

const OUTPUT_LINES = 10;
const LONGEST_TAIL = 2_000;

/** The end of the timeline while the agent runs. */
export function Live(): VNode {
  const { streams, state } = useStore();
  const [thinking, reply, output] = [streams.thinking.value, streams.reply.value, streams.output.value];
  const call = streams.call.value;
  const activity = state.activity.value;
  const doing = output ? 'Running…' : reply || call ? 'Writing…' : thinking ? 'Thinking…' : 'Working…';
  return (
    <>
      {(thinking || reply || call || output) && (
        <Aside class="live" rail="unwritten">
          {thinking && (
            <Section title="Thinking">
              <div class="muted plain">{thinking}</div>
            </Section>
          )}
          {reply && <Markdown text={reply} />}
          {call && <pre class="verbatim output">{firstAndLastLines(call)}</pre>}
          {output && <pre class="verbatim output">{lastLines(output)}</pre>}
        </Aside>
      )}
      {activity.state === 'working' && (
        <Aside class="status" rail="unwritten" icon="loading">
          {doing}
        </Aside>
      )}
      {activity.state === 'retrying' && (
        <Aside class="status retrying" rail="unwritten" icon="warning">
          <span>
            {activity.cause.replace(/\.$/, '')}. Retrying in <Countdown until={activity.until} /> (attempt{' '}
            {activity.attempt}).
          </span>
        </Aside>
      )}
    </>
  );
}

/** The first line names the call. */
function firstAndLastLines(call: string): string {
  const end = call.indexOf('\n') + 1;
  return call.slice(0, end) + lastLines(call.slice(Math.max(end, call.length - LONGEST_TAIL)));
}

/** As a terminal shows them: a carriage return starts its line again. */
function lastLines(output: string): string {
  const lines = withoutColours(output).trimEnd().split(/\r?\n/).slice(-OUTPUT_LINES);
  return lines.map((line) => line.slice(line.lastIndexOf('\r') + 1)).join('\n');
}
