import type { VNode } from 'preact';
import { clip, plural } from '../../src/conversation/format';
import type { TurnRow } from '../../src/views';
import { Link } from '../controls/parts';
import { withFileLinks } from '../markdown/links';
import { Markdown } from '../markdown/markdown';
import { useStore } from '../state/hooks';
import { turnItem } from '../state/outline';

const OPENING_LENGTH = 320;
const OPENING_LINES = 8;

/** The start of a long text, cut after a line or a sentence so that its Markdown stays whole. */
function openingOf(text: string): string {
  const lines = text.slice(0, OPENING_LENGTH * 1.25).split('\n');
  if (text.length <= OPENING_LENGTH * 1.25 && lines.length <= OPENING_LINES + 2) return text;
  const start = lines.slice(0, OPENING_LINES).join('\n').slice(0, OPENING_LENGTH);
  const end = Math.max(start.lastIndexOf('\n'), start.lastIndexOf('. ') + 1);
  return end > start.length / 4 ? start.slice(0, end).trimEnd() : clip(text, start.length);
}

/** A prompt, as it was typed, or an answer. Until the whole text has come, the row's title stands in. */
export function Prose({ row, whole, open }: { row: TurnRow; whole?: string; open: boolean }): VNode {
  const { timeline } = useStore();
  const wasStreamed = row.more && timeline.streamed.startsWith(row.title.slice(0, -1));
  const text = whole?.trim() ?? (wasStreamed ? timeline.streamed : row.title);
  const opening = openingOf(text);
  const shown = open ? text : opening;
  const isCut = opening !== text || (row.more && whole === undefined);
  const hidden = isCut ? 'more' : row.images ? plural(row.images, 'image') : row.thinking && 'thinking';
  return (
    <>
      {!shown && <div class="muted">No text</div>}
      {row.kind === 'prompt' ? <div class="plain">{withFileLinks(shown)}</div> : <Markdown text={shown} />}
      {hidden && (
        <div class="more">
          <Link onClick={() => timeline.toggle(turnItem(row.n))}>{open ? 'Show less' : `Show ${hidden}`}</Link>
        </div>
      )}
    </>
  );
}
