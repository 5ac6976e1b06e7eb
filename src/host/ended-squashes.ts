// Says so when a transcript's own client takes away a squash that the user made here, and keeps its summary.

import type { Conversation } from '../conversation/conversation';
import type { Squash } from '../conversation/cuts';
import { squashesOf } from '../conversation/history';
import { formatRange } from '../conversation/range';
import type { OpenConversation } from '../open/open-conversation';

interface Ended {
  cause: string;
  squashes: Squash[];
}

/** Reports at once, and again whenever the result is called. `before` is the same file as it was last read. */
export function reportEndedSquashes(open: OpenConversation, before: OpenConversation | undefined): () => void {
  let reported = nameOf(before && lastEnded(before.conversation));
  const report = (isFresh: boolean): void => {
    const ended = lastEnded(open.conversation);
    if (!ended || nameOf(ended) === reported) return;
    reported = nameOf(ended);
    const areNew = ended.squashes
      .filter(({ author, trim }) => author !== 'digest' && !trim)
      .map(({ from, to, author, body: { summary, kept = [] } }) =>
        open.previewer.keepFor({ from, to }, { summary, author, kept }),
      );
    // One that happened while the file was closed is told once, and only if a written summary went with it.
    if (!isFresh && !areNew.includes(true)) return;
    const kept = areNew.length > 0 ? ' Its summary is kept: preview a squash of those turns to use it again.' : '';
    open.tell(`${ended.cause} in Claude Code ended your squash of turns ${reported}.${kept}`);
  };
  report(before !== undefined);
  return () => report(true);
}

/** Nothing once the user has changed the context again. */
function lastEnded({ layouts }: Conversation): Ended | undefined {
  const ours = new Set<Squash>();
  let standing: Squash[] = [];
  let ended: Ended | undefined;
  for (const [event, { conclusions }] of layouts) {
    const now = new Set(conclusions.map(({ squash }) => squash));
    const squashes = standing.filter((squash) => ours.has(squash) && !now.has(squash));
    standing = [...now];
    if ('unsent' in event) {
      if (event.type === 'rewrite') for (const squash of squashesOf(event)) ours.add(squash);
      ended = undefined;
    } else if (squashes.length > 0 && (event.type === 'rewind' || (event.type === 'rewrite' && event.final)))
      ended = { cause: event.type === 'rewind' ? 'A rewind' : 'A compaction', squashes };
  }
  return ended;
}

function nameOf(ended: Ended | undefined): string | undefined {
  return ended?.squashes.map(formatRange).join(' and ');
}
