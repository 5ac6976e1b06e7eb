import './picture.css';
import type { VNode } from 'preact';
import { useMemo, useState } from 'preact/hooks';
import { formatDollars, formatTokens } from '../../src/conversation/format';
import { meaningOf, meaningsIn } from '../../src/conversation/meanings';
import type { ContentKind, PicturePoint } from '../../src/views';
import { Icon, Pending } from '../controls/parts';
import { useLoaded, useStore } from '../state/hooks';

/** From the bottom of the stack. */
const KINDS: [ContentKind, string][] = [
  ['base', 'System'],
  ['conclusions', 'Conclusions'],
  ['prompts', 'Prompts'],
  ['answers', 'Answers'],
  ['thinking', 'Thinking'],
  ['reads', 'Reads'],
  ['edits', 'Edits'],
  ['commands', 'Commands'],
];
const KEY_STEPS: Record<string, number> = {
  ArrowLeft: -1,
  ArrowRight: 1,
  PageUp: -10,
  PageDown: 10,
  Home: -Infinity,
  End: Infinity,
};

function stacked({ tokens }: PicturePoint, kinds = KINDS.length): number {
  return KINDS.slice(0, kinds).reduce((sum, [kind]) => sum + tokens[kind], 0);
}

export function Picture(): VNode {
  const store = useStore();
  const size = store.state.header.value?.contextTokens;
  const { value: points, error } = useLoaded(() => store.bridge.ask('picture', {}), [size]);
  return (
    <section class="panel picture" aria-label="Context over time">
      {!points ? (
        <Pending error={error} />
      ) : points.length > 0 ? (
        <Chart points={points} />
      ) : (
        'There are no turns to draw yet.'
      )}
    </section>
  );
}

function Chart({ points }: { points: PicturePoint[] }): VNode {
  const { timeline } = useStore();
  const [pointed, setPointed] = useState(Infinity);
  const clamp = (index: number): number => Math.max(0, Math.min(points.length - 1, index));
  const index = clamp(pointed);
  const point = points[index]!;
  const drawing = useMemo(() => <Drawing points={points} />, [points]);
  const indexAt = (event: MouseEvent): number => {
    const { left, width } = (event.currentTarget as Element).getBoundingClientRect();
    return clamp(Math.floor(((event.clientX - left) / width) * points.length));
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = KEY_STEPS[event.key];
    if (step) setPointed(clamp(index + step));
    else if (event.key === 'Enter') timeline.jumpTo(point.turn);
    else return;
    event.preventDefault();
  };
  const reading = [
    `Turn ${point.turn}`,
    formatTokens(stacked(point)),
    point.squash && 'squash',
    point.miss && 'cache miss',
  ]
    .filter(Boolean)
    .join(' · ');
  return (
    <>
      <div
        class="chart"
        role="slider"
        tabIndex={0}
        aria-label="Turn; Enter jumps to it"
        aria-valuemin={points[0]!.turn}
        aria-valuemax={points.at(-1)!.turn}
        aria-valuenow={point.turn}
        aria-valuetext={`${reading}, cost ${formatDollars(point.dollars)}`}
        onMouseMove={(event) => setPointed(indexAt(event))}
        onMouseLeave={() => setPointed(Infinity)}
        onClick={(event) => timeline.jumpTo(points[indexAt(event)]!.turn)}
        onKeyDown={onKeyDown}
      >
        {drawing}
        <span class="pointer" style={{ left: centreOf(index, points) }} />
      </div>
      <div class="line">
        <span class="heading ellipsis">{reading}</span>
        <span class="figures">
          <span class="swatch cost" />{' '}
          {point.dollars === undefined ? 'cost unknown' : `${formatDollars(point.dollars)} so far`}
        </span>
      </div>
      <ul class="legend">
        {KINDS.toReversed().map(([kind, name]) => (
          <li title={kind === 'base' ? meaningOf('system and tools') : meaningsIn(name)}>
            <span class={`swatch ${kind}`} />
            <span class="ellipsis">{name}</span>
            <span class="figures">{formatTokens(point.tokens[kind])}</span>
          </li>
        ))}
        <li class="squash" title={meaningOf('squash')}>
          <Icon name="triangle-down" /> Squash
        </li>
        <li class="miss" title={meaningOf('cache miss', 'cache')}>
          <Icon name="zap" /> Cache miss
        </li>
      </ul>
    </>
  );
}

function centreOf(index: number, points: PicturePoint[]): string {
  return `${(100 * (index + 0.5)) / points.length}%`;
}

function Drawing({ points }: { points: PicturePoint[] }): VNode {
  const peak = Math.max(1, ...points.map((point) => stacked(point)));
  const spent = Math.max(...points.map((point) => point.dollars ?? 0));
  const steps = (height: (point: PicturePoint) => number): string =>
    points.map((point, index) => `V${(100 - 100 * height(point)).toFixed(1)}H${index + 1}`).join('');
  return (
    <>
      <svg viewBox={`0 0 ${points.length} 100`} preserveAspectRatio="none" aria-hidden>
        {KINDS.map(([kind], level) => (
          <path class={kind} d={`M0 100${steps((point) => stacked(point, level + 1) / peak)}V100Z`} />
        )).reverse()}
        {spent > 0 && (
          <polyline
            points={points.map(({ dollars = 0 }, index) => `${index + 0.5},${100 - (100 * dollars) / spent}`).join(' ')}
          />
        )}
      </svg>
      <span class="peak">{formatTokens(peak)}</span>
      {points.map(({ squash, miss }, index) =>
        [squash && 'squash', miss && 'miss'].map(
          (event) =>
            event && (
              <span class={`event ${event}`} style={{ left: centreOf(index, points) }}>
                <Icon name={event === 'squash' ? 'triangle-down' : 'zap'} />
              </span>
            ),
        ),
      )}
    </>
  );
}
