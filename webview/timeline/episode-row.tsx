import './episode.css';
import type { VNode } from 'preact';
import { plural } from '../../src/conversation/format';
import { meaningOf } from '../../src/conversation/meanings';
import { Action, Tokens, Unseen } from '../controls/parts';
import type { EpisodeItem } from '../state/episode-folds';
import { useFields, useStore } from '../state/hooks';
import { capitalized, OPEN_EPISODE, turnsLabel } from '../wording';
import { railState } from './rail';
import { Row } from './row';

export function EpisodeRow({ item }: { item: EpisodeItem }): VNode {
  const store = useStore();
  const { outline } = store.timeline;
  const { from, title, concluded, tokens, estimated } = item.episode;
  const open = outline.isOpen(item);
  const share = tokens / Math.max(1, outline.episodes.largest);
  const name = item.from > from ? `… ${title}` : title;
  return (
    <Row
      item={item}
      class="episode"
      rail={railState(store, outline.drawnThrough(item.from))}
      note={`${concluded ? 'concluded' : 'open'} episode, ${turnsLabel(item)}`}
      open={open}
      menu={{ webviewSection: 'episode', episode: from, joinable: from > store.state.clearedThrough.value + 1 }}
    >
      <div class="line" style={{ '--share': share.toFixed(3) }}>
        <Unseen>Episode:</Unseen>
        <span
          class="episode-title ellipsis"
          title={`${title}\n${capitalized(turnsLabel(item))}\n\n${meaningOf('episode')}`}
        >
          {name}
        </span>
        {!concluded && (
          <span class="tag" title={OPEN_EPISODE}>
            open
          </span>
        )}
        <span class="figures">
          <Tokens count={tokens} estimated={estimated} />
        </span>
      </div>
    </Row>
  );
}

/** The way to the overview, when a long open episode has pushed it out of sight. */
export function EarlierEpisodes(): VNode | null {
  const { timeline } = useStore();
  const { outline, viewport } = timeline;
  const { count } = useFields(() => {
    const { from } = viewport.inSight();
    const line = outline.episodes.lineAt(from);
    const isInside = line !== undefined && !line.episode.concluded && line.from < from;
    return { count: isInside ? outline.episodes.countIn({ from: 1, to: from }) - 1 : 0 };
  }, [timeline]);
  if (count === 0) return null;
  const show = (): void => {
    timeline.selection.moveTo(outline.episodes.lines.at(-1)!);
    timeline.showOverview();
    viewport.focus();
  };
  return (
    <div class="to-episodes">
      <Action icon="arrow-up" title={meaningOf('episode')} onClick={show}>
        {plural(count, 'earlier episode')}
      </Action>
    </div>
  );
}
