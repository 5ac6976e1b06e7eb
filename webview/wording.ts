// The sentences that more than one part of the sidebar says.

import type { Forecast, RequestForecast } from '../src/cache/cache-figures';
import { capitalized, formatDollars, formatShare, formatTokens, plural } from '../src/conversation/format';
import type { Author, Range } from '../src/conversation/parts';
import { formatRange } from '../src/conversation/range';

export const AUTHORS: Record<Author, string> = {
  digest: 'Digest, made without a model',
  user: 'Written by you',
  summarizer: 'Written by Claude',
  agent: 'Written by the agent',
  client: 'Compacted by Claude Code',
};

export const OPEN_EPISODE = 'The piece of work that is still going on';

export { capitalized };

export function turnsLabel(range: Range): string {
  return `${range.from === range.to ? 'turn' : 'turns'} ${formatRange(range)}`;
}

export function aboutDollars(dollars: number | undefined): string {
  return formatDollars(dollars).replace(/^\$/, '~$');
}

export function priceOf(dollars: number | undefined): string {
  return dollars === undefined ? 'price unknown' : aboutDollars(dollars);
}

/** What the request after a rewrite costs, from the cheaper reading to the dearer. */
function nextRequestDollars({ renewals }: Forecast): string {
  const [low, high] = [renewals[0]?.dollars, renewals.at(-1)?.dollars];
  if (low === undefined || high === undefined) return 'price unknown';
  const same = formatDollars(low) === formatDollars(high);
  return same ? aboutDollars(low) : `${aboutDollars(low)}–${formatDollars(high).replace('$', '')}`;
}

/** The dearer reading of what the request after a rewrite writes to the cache. */
function written({ renewals }: Forecast): string {
  return `~${formatTokens(renewals.at(-1)?.cacheWrite ?? 0)}`;
}

/** In a word or two. The user of a transcript may pay no dollars, so there it is tokens. */
export function nextRequestCost(forecast: Forecast): string {
  return forecast.client ? `writes ${written(forecast)}` : nextRequestDollars(forecast);
}

export function nextRequest(forecast: Forecast): string {
  if (forecast.client) {
    const writes = `Next request writes ${written(forecast)} to the cache`;
    if (forecast.unchangedDollars === undefined) return writes;
    const back = forecast.tokensAfter < forecast.tokensBefore ? `, ${payback(forecast)}` : '';
    return `${writes} (${nextRequestDollars(forecast)} at API prices${back})`;
  }
  if (forecast.unchangedDollars === undefined) return `Next request: ${nextRequestDollars(forecast)}`;
  const [next, unchanged] = [nextRequestDollars(forecast), aboutDollars(forecast.unchangedDollars)];
  return `Next request ${next}${next === unchanged ? ' either way' : ` instead of ${unchanged}`}`;
}

export function paybackOf({ dollars, paybackRequests }: RequestForecast): string {
  if (paybackRequests === undefined) return dollars === undefined ? 'unknown' : 'never';
  return paybackRequests <= 1 ? 'at once' : `in ${plural(paybackRequests, 'request')}`;
}

function payback({ renewals }: Forecast): string {
  const [best, worst] = [renewals[0], renewals.at(-1)];
  if (!best || !worst || paybackOf(best) === 'unknown') return 'payback unknown';
  if (best.paybackRequests === undefined) return 'never pays back';
  if (worst.paybackRequests === undefined) return `pays back ${paybackOf(best)} at best`;
  if (paybackOf(best) === paybackOf(worst)) return `pays back ${paybackOf(best)}`;
  return `pays back in ${Math.max(1, best.paybackRequests)}–${plural(worst.paybackRequests, 'request')}`;
}

export function frees(forecast: Forecast): string {
  const { tokensBefore, tokensAfter, client } = forecast;
  const tokens = Math.max(0, tokensBefore - tokensAfter);
  const worth = client ? `${formatShare(tokens, client.window)} of the window` : payback(forecast);
  return `Frees ~${formatTokens(tokens)}, ${worth}`;
}

/** What a rewrite is good for, to stand ahead of what it costs. */
export function gain(forecast: Forecast): string {
  return forecast.client ? frees(forecast) : capitalized(payback(forecast));
}
