import './passages.css';
import type { ComponentChild, VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import { meaningsIn } from '../../src/conversation/meanings';
import type { Passage } from '../../src/rebase-protocol';
import { Verbatim } from '../controls/parts';

export function Passages({ passages }: { passages: Passage[] }): VNode {
  return useMemo(() => <>{passages.map(drawn)}</>, [passages]);
}

function drawn(passage: Passage): VNode {
  const { kind, label, text } = passage;
  if (passage.kind === 'call')
    return (
      <details class="call" key={label}>
        <summary class="ellipsis">{label}</summary>
        <Verbatim label="Input">{text}</Verbatim>
        {passage.output && <Verbatim label="Output">{passage.output}</Verbatim>}
      </details>
    );
  return (
    <div class={`passage ${kind}`}>
      {label && <h3 title={meaningsIn(label)}>{label}</h3>}
      <div class="plain">{kind === 'record' ? text.split('\n').map(recordLine) : withQuietLabel(text)}</div>
    </div>
  );
}

function withQuietLabel(text: string): ComponentChild {
  const label = /\n\[(?:end of )?turn \d+\]$/.exec(text.slice(-30))?.[0];
  return label ? [text.slice(0, -label.length), <span class="muted small">{label}</span>] : text;
}

/** Every character stays as it is sent. Only the weight and the indent are ours. */
function recordLine(line: string): VNode {
  if (/^- \d+ \S/.test(line) || /^`{3,}$/.test(line)) return <div class="aside">{line}</div>;
  if (line.startsWith('- ')) return <div class="item">{line}</div>;
  if (line.startsWith('  ')) return <div class="item continued">{line}</div>;
  const lead = /^(?:Turns? \d[^:]{0,40}:|[A-Z][^.:]{0,70}:$)/.exec(line)?.[0];
  return (
    <div class={lead ? 'led' : undefined}>
      {lead && <b>{lead}</b>}
      {line.slice(lead?.length) || (!lead && <br />)}
    </div>
  );
}
