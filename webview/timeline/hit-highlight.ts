import './hit-highlight.css';
import { useLayoutEffect } from 'preact/hooks';
import type { TurnBody } from '../../src/views';
import { useStore } from '../state/hooks';
import { turnItem } from '../state/outline';
import type { Hit } from '../state/timeline-state';
import { matchesIn } from './matches';

const NAME = 'search-hit';
/** The row's own labels and figures are not the turn's text. */
const LABELS = '.unseen, .figures, .more, .section-title, .call-title';

/** Highlights the query in a turn's open row once its body is drawn, and scrolls to the best match. */
export function useHighlight(hit: Hit | undefined, body: TurnBody | undefined): void {
  const { viewport } = useStore().timeline;
  useLayoutEffect(() => {
    if (!hit || !body) return undefined;
    const item = turnItem(hit.turn);
    const ranges = rangesIn(document.getElementById(item.id)!, hit.query);
    const highlight = new Highlight(...ranges);
    CSS.highlights.set(NAME, highlight);
    const [best] = ranges.toSorted((a, b) => b.toString().length - a.toString().length);
    if (best) centreInBoxes(best);
    if (!hit.isRevealed) viewport.reveal(item, 'top', best);
    hit.isRevealed = true;
    return () => CSS.highlights.get(NAME) === highlight && CSS.highlights.delete(NAME);
  }, [hit, body]);
}

/** A match may run across elements, such as a link or a piece of code. */
function rangesIn(row: HTMLElement, query: string): Range[] {
  const pieces: { node: Node; start: number }[] = [];
  let text = '';
  for (const part of row.querySelectorAll(':scope > .prose, :scope > .details')) {
    const walker = document.createTreeWalker(part, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      if (node.parentElement!.closest(LABELS)) continue;
      pieces.push({ node, start: text.length });
      text += node.textContent;
    }
  }
  return matchesIn(text, query).map(({ start, end }) => {
    const first = pieces.findLast((piece) => piece.start <= start)!;
    const last = pieces.findLast((piece) => piece.start < end)!;
    const range = document.createRange();
    range.setStart(first.node, start - first.start);
    range.setEnd(last.node, end - last.start);
    return range;
  });
}

/** Output, code and tables scroll by themselves inside the row. */
function centreInBoxes(range: Range): void {
  for (let box = range.startContainer.parentElement; box && !box.matches('.row'); box = box.parentElement) {
    const [text, frame] = [range.getBoundingClientRect(), box.getBoundingClientRect()];
    if (text.bottom > frame.bottom || text.top < frame.top) box.scrollTop += text.top - frame.top - frame.height / 2;
    if (text.right > frame.right || text.left < frame.left) box.scrollLeft += text.left - frame.left - frame.width / 4;
  }
}
