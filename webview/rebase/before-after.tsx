// The context now and afterwards, to one scale, with a ribbon from each row to what becomes of it.

import './before-after.css';
import type { VNode } from 'preact';
import type { Forecast } from '../../src/cache/cache-figures';
import { formatTokens } from '../../src/conversation/format';
import { meaningOf } from '../../src/conversation/meanings';
import type { RowAction, TabPlan, TabRow } from '../../src/rebase-protocol';
import { OUT_OF_REACH } from '../client-wording';
import { classes } from '../controls/parts';
import type { TabStore } from './tab-store';

const WIDTH = 1_000;
/** Narrower neighbours with one action are drawn as one. */
const NARROWEST = 6;
const [BAR, LOWER, HEIGHT] = [14, 44, 65];

interface Band {
  action: RowAction | 'base';
  row?: TabRow;
  to: number;
  now: [start: number, end: number];
  after: [start: number, end: number];
}

interface Props {
  store: TabStore;
  rows: TabRow[];
  plan: TabPlan;
  baseTokens: number;
  forecast?: Forecast;
  /** The size before an Apply. Its rows are gone by then, so it is drawn as one bar. */
  appliedTo?: number;
}

export function BeforeAfter({ store, rows, plan, baseTokens, forecast, appliedTo }: Props): VNode {
  const isApplied = appliedTo !== undefined;
  const total = appliedTo ?? rows.reduce((sum, { tokens }) => sum + tokens, baseTokens);
  const scale = WIDTH / Math.max(total, plan.tokensAfter, 1);
  const base: [number, number] = [0, baseTokens * scale];
  const bands: Band[] = [{ action: 'base', to: 0, now: base, after: base }];
  for (const [index, row] of rows.entries()) {
    const { action: chosen, joins } = plan.choices[index]!;
    const action = isApplied && (row.already === 'trim' || row.already === 'squash') ? row.already : chosen;
    const last = bands.at(-1)!;
    const merges = last.action === action && (joins || last.now[1] - last.now[0] < NARROWEST);
    if (!merges)
      bands.push({ action, row, to: 0, now: [last.now[1], last.now[1]], after: [last.after[1], last.after[1]] });
    const band = bands.at(-1)!;
    band.to = row.to;
    band.now[1] += row.tokens * scale;
    band.after[1] += plan.sizes[index]! * scale;
  }
  const turn = Math.max(store.turn.value, rows[0]!.from);
  const request = forecast?.renewals.at(-1);
  const cached = (request?.cacheRead ?? 0) * scale;
  return (
    <div class="before-after">
      <div class="bar-names muted small" aria-hidden>
        <span>{isApplied ? 'Before' : 'Now'}</span>
        <span>{isApplied ? 'Now' : 'After'}</span>
      </div>
      <svg
        viewBox={`0 0 ${WIDTH} ${HEIGHT}`}
        preserveAspectRatio="none"
        role="img"
        aria-label={`${formatTokens(total)} tokens before, and about ${formatTokens(plan.tokensAfter)} after`}
      >
        {isApplied && (
          <g class="band pick">
            <path d={ribbon([0, total * scale], [0, plan.tokensAfter * scale])} />
            <rect width={total * scale} height={BAR} />
          </g>
        )}
        {bands.map(({ action, row, to, now: [a, b], after: [c, d] }) => (
          <g
            class={classes('band', action, row && row.from <= turn && turn <= to && 'focused')}
            onClick={() => row && store.focus(row.from)}
          >
            <title>{row?.title ?? 'System prompt and tools'}</title>
            {!isApplied && <path d={ribbon([a, b], [c, d])} />}
            {!isApplied && <rect x={a} width={b - a} height={BAR} />}
            <rect x={c} y={LOWER} width={d - c} height={BAR} />
          </g>
        ))}
        {request && (
          <>
            <rect class="read" y={HEIGHT - 4} width={cached} height={4} />
            <rect
              class="rewritten"
              x={cached}
              y={HEIGHT - 4}
              width={Math.max(0, plan.tokensAfter * scale - cached)}
              height={4}
            />
          </>
        )}
      </svg>
      <div class="cache-line muted small" title={meaningOf('cache', forecast?.cold ? 'cold' : 'cache breaks')}>
        {request && (
          <>
            {cached > 0 && (
              <>
                <span class="swatch read" />{' '}
                <span class="after-read">~{formatTokens(request.cacheRead)} read from the cache</span>
              </>
            )}
            <span class="swatch rewritten" /> ~{formatTokens(request.cacheWrite)} written to the cache
            <span title={forecast!.client?.isOutOfReach ? OUT_OF_REACH : undefined}>
              · {breakOf(forecast!, request.cachedThrough)}
            </span>
          </>
        )}
      </div>
    </div>
  );
}

function ribbon([a, b]: Band['now'], [c, d]: Band['after']): string {
  return `M${a} ${BAR}C${a} 30 ${c} 28 ${c} ${LOWER}H${d}C${d} 28 ${b} 30 ${b} ${BAR}Z`;
}

function breakOf({ cold, client }: Forecast, cachedThrough: number): string {
  if (client?.isOutOfReach) return 'the cached turns lie too far back for Claude Code to find';
  if (cold) return 'it is cold, so this breaks nothing';
  return `it breaks ${cachedThrough > 0 ? `after turn ${cachedThrough}` : 'before the first turn'}`;
}
